"""Says which actions to try on a goal. Start from `policy.py`, which lists the sources."""
