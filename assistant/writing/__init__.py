"""Turns a proof that search has found into Lean text in its hole. Start from `tidy.py`."""
