"""Theory exploration: finds laws about definitions by testing. Start from `exploration.py`."""
