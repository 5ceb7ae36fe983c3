"""What a budget is counted in: real seconds, or steps that are each worth a fixed time."""

import time
from collections.abc import Callable

WALL_ALLOWANCE = 10.0  # With steps, work that ignores its count may take this many times as long.
_HEARTBEATS_PER_SECOND = 10_000_000  # Lean's default limit is then about 20 s.
_SECONDS_PER_POLL, _SECONDS_PER_TACTIC = 0.0002, 0.005  # on an engine's clock


class Meter:
    is_repeatable = False

    def __init__(self, clock: Callable[[], float]) -> None:
        self.steps = 0
        self._clock = clock

    def now(self) -> float:
        return self._clock()

    def charge(self, started: float, typical: float) -> float:
        """Counts one step, and gives the seconds that search should take it to have cost."""
        self.steps += 1
        return self.now() - started

    def tactic_limits(self, seconds: float) -> tuple[int, int]:
        """Milliseconds and heartbeats."""
        return int(seconds * 1000) + 1, 0

    def engine_clock(self) -> Callable[[], float]:
        return time.monotonic


class StepMeter(Meter):
    """Reads no real clock but as a last resort, so a search repeats on any machine."""

    is_repeatable = True

    def __init__(self, budget_seconds: float, budget_steps: int) -> None:
        super().__init__(lambda: self.steps * seconds_per_step)
        seconds_per_step = budget_seconds / budget_steps * (1 + 1e-9)  # Rounding adds no step.
        self._tactics = 0

    def charge(self, started: float, typical: float) -> float:
        self.steps += 1
        return typical

    def tactic_limits(self, seconds: float) -> tuple[int, int]:
        """Also counts the tactic, for an engine that has Lean try many."""
        self._tactics += 1
        return int((WALL_ALLOWANCE * seconds + 1) * 1000), int(seconds * _HEARTBEATS_PER_SECOND) + 1

    def engine_clock(self) -> Callable[[], float]:
        started, polls, earlier = time.monotonic(), 0, self._tactics

        def tick() -> float:
            nonlocal polls
            polls += 1
            counted = polls * _SECONDS_PER_POLL + (self._tactics - earlier) * _SECONDS_PER_TACTIC
            return max(counted, (time.monotonic() - started - 1) / WALL_ALLOWANCE)

        return tick
