"""Laws about the user's definitions: read, test, print and discover them. Start at `theory.py`."""
