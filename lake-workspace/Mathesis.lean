module
public import Mathesis.Proof.Branch
public import Mathesis.Serve

/-! The library's root, by which Lake loads it as native code for the `mathesis` tactic. -/
