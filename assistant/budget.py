"""A budget of time, and the clocks that it runs on: real seconds, or counted steps."""

import time
from collections.abc import Callable

from assistant.errors import OutOfTimeError
from lean_bridge.protocol import Attempt

WALL_ALLOWANCE = 10.0  # With steps, work that ignores its count may take this many times as long.
_HEARTBEATS_PER_SECOND = 10_000_000  # Lean's default limit is then about 20 s.
_SECONDS_PER_POLL, _SECONDS_PER_TACTIC = 0.0002, 0.005  # on an engine's clock


class Clock:
    """Real time. A worker's `clock` is the usual `now`, since it leaves out warm-up."""

    is_repeatable = False

    def __init__(self, now: Callable[[], float] = time.monotonic) -> None:
        self.now = now
        self.steps = 0

    def charge(self, started: float, typical: float) -> float:
        """Counts one step, and gives the seconds that search should take it to have cost."""
        self.steps += 1
        taken = self.now() - started
        return taken if taken > 0 else typical  # It stands still while another thread warms up.

    def attempt(self, tactic: str, seconds: float, **flags: bool) -> Attempt:
        """A tactic with its time limit, in the units of this clock."""
        return Attempt(tactic=tactic, millis=int(seconds * 1000) + 1).model_copy(update=flags)

    def for_engine(self) -> "Clock":
        """The clock for work that is done within one step."""
        return Clock(self.now)


class StepClock(Clock):
    """Reads no real clock but as a last resort, so a search repeats on any machine."""

    is_repeatable = True

    def __init__(
        self, seconds: float, steps: int, real: Callable[[], float] = time.monotonic
    ) -> None:
        super().__init__(lambda: self.steps * seconds_per_step)
        seconds_per_step = seconds / steps * (1 + 1e-9)  # Rounding adds no step.
        self._real, self._tactics = real, 0

    def charge(self, started: float, typical: float) -> float:
        self.steps += 1
        return typical

    def attempt(self, tactic: str, seconds: float, **flags: bool) -> Attempt:
        """Also counts the tactic, for an engine that has Lean try many."""
        self._tactics += 1
        patient = super().attempt(tactic, WALL_ALLOWANCE * seconds + 1, **flags)
        return patient.model_copy(update={"heartbeats": int(seconds * _HEARTBEATS_PER_SECOND) + 1})

    def for_engine(self) -> Clock:
        started, polls, earlier = self._real(), 0, self._tactics

        def tick() -> float:
            nonlocal polls
            polls += 1
            counted = polls * _SECONDS_PER_POLL + (self._tactics - earlier) * _SECONDS_PER_TACTIC
            return max(counted, (self._real() - started - 1) / WALL_ALLOWANCE)

        clock = Clock(tick)
        clock.attempt = self.attempt  # type: ignore[method-assign]
        return clock


class Budget:
    """`seconds` from now."""

    def __init__(self, seconds: float, clock: Clock | None = None) -> None:
        self.seconds, self.clock = seconds, clock or Clock()
        self._started = self.clock.now()

    def spent(self) -> float:
        return self.clock.now() - self._started

    def left(self) -> float:
        """Negative once it is overdrawn."""
        return self.seconds - self.spent()

    def check(self) -> None:
        if self.left() < 0:
            raise OutOfTimeError

    def within(self, seconds: float) -> "Budget":
        """A part of what is left."""
        return Budget(min(seconds, self.left()), self.clock)

    def share(self, fraction: float) -> "Budget":
        return self.within(fraction * self.left())
