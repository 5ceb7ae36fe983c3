"""Finds the Lean and the Lake project that a file belongs to. Start from `project.py`."""
