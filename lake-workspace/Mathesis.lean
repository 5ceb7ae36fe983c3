module
public import Mathesis.Tactic

/-! The library's root, by which Lake loads it as native code for the `mathesis` tactic. -/
