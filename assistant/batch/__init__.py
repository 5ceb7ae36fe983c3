"""Sets of problems: `mathesis bench`, `verify`, `report` and `compare`.

`problems.py` reads them, `job.py` proves them, and `folder.py` keeps the run. Start from `job.py`.
"""
