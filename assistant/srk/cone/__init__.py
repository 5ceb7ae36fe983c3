"""Inequalities, as sums of squares times products of hypotheses plus an ideal part."""
