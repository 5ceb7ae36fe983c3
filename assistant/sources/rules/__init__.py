"""Rules that read a goal and suggest actions. `table.py` lists them."""
