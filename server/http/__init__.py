"""The HTTP API. Start from `routes.py`; every request passes `guard.py` first."""
