"""Draws a goal's hypergraph. Start from `svg.py`."""
