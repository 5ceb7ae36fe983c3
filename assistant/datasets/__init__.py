"""`mathesis export`: the proof steps of built modules, as Parquet or in LeanDojo's layout.

Start from `export.py`. `folder.py` reads a dataset back.
"""
