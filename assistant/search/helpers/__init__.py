"""Proof by induction, with helper lemmas where it is stuck. Start from `lemma_prover.py`."""
