"""The strategy `evolution`. Start from `search.py`."""
