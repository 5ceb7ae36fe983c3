"""LeanDojo's interface and data formats, over our own worker. Start from `dojo.py`."""
