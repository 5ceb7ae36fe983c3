"""Finds the lemmas that could fit a goal. Start from `retrieval.py`."""
