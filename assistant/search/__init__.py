"""Spends a budget on one goal. Start from `solve.py`; `strategies.py` lists the ways to search."""
