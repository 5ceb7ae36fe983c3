"""The job `conjecture lemmas`: states and proves laws about a file. Start from `lemmas.py`."""
