"""The language server. Start from `features.py`, which has a handler for each request."""
