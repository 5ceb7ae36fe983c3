"""Restates a tactic that an author wrote as actions. Start from `replay.py`."""
