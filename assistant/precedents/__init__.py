"""Remembers the steps of the user's earlier proofs, and adapts them. Start from `memory.py`."""
