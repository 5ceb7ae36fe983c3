"""Reinforcement learning in real Lean: a Gymnasium environment, PPO, and tabular Q-learning.

Start with `environment.py`.
"""
