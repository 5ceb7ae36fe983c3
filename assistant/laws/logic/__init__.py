"""First-order terms and laws, and reasoning about them without Lean. Start at `terms.py`."""
