"""COMPOSE: a language model that writes unverified claims from papers and formal declarations.

Start with `job.py` for training, and with `composer.py` for writing claims.
"""
