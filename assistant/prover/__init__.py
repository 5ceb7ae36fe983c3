"""Opens a text, finds its goals, solves them, and checks the result. Start from `prover.py`."""
