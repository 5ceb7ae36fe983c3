"""Tests laws at random points, by running definitions in Python. Start at `points.py`."""
