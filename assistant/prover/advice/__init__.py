"""What to tell a person about a file that they are editing. Start from `suggest.py`."""
