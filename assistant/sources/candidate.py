"""What a rule or the Brain gives: an action, and how much of the search's time it deserves."""

from dataclasses import dataclass

from assistant.actions.action import Action


@dataclass(frozen=True)
class Candidate:
    action: Action
    weight: float  # for trying it
    follow: float  # for working on the goals it leaves; zero if it must close the goal
    may_close: bool = False
    safe: bool = False  # it loses nothing, so little else need be tried here


def closer(action: Action, weight: float, follow: float = 0.0) -> Candidate:
    return Candidate(action, weight, follow, may_close=True)


def step(action: Action, weight: float) -> Candidate:
    return Candidate(action, weight, weight)


def safe(action: Action, weight: float) -> Candidate:
    return Candidate(action, weight, weight, safe=True)
