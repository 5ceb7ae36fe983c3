"""Lean's own language server in the place of our worker. Start from `worker.py`."""
