"""Actions, and running them in Lean. Start from `operators.py`."""
