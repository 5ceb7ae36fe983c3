"""The Symbolic Reasoning Kernel: engines that compute steps. Start from `engine.py`."""
