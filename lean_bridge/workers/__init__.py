"""Builds, starts and talks to Lean workers. Start from `document.py`, then `state.py`."""
