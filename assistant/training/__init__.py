"""Training the Brain: by cloning people's steps, by expert iteration, and by reinforcement.

Start with `loop.py`, the one training loop, which COMPOSE uses too. `cloning.py` is its simplest
user.
"""
