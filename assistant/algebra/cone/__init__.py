"""Refutes polynomial inequalities by sums of squares, with linear and semidefinite programs.

Start from `certificate.py`, which says what a refutation is, and then read `solver.py`.
"""
