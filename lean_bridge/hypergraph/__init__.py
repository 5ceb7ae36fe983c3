"""A goal as a table of shared subterms. Start from `graph.py`."""
