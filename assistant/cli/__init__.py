"""The `mathesis` command: parses a request and shows the answer. Start from `main.py`."""
