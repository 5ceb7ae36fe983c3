"""Asks a language model for tactics. Start from `model.py`."""
