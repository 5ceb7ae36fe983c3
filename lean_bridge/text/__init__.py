"""Reads Lean text without starting Lean. Start from `source.py`, then `lexer.py`."""
