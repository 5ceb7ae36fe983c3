"""The servers. Their commands and routes are public, their modules not. Start from `main.py`."""
