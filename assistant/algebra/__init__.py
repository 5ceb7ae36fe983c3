"""Exact mathematics on Lean's terms, with no Lean process.

Start from `evaluator.py` (a term's value), `polynomial.py` or `printing.py` (Lean text).
"""
