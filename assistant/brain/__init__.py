"""The Brain: a small network that ranks a goal's actions and premises, and estimates its value.

Start with `ranker.py`, which has what it is shown and what it answers, and then `brain.py`.
"""
