"""Levenberg–Marquardt in plain Python: the problems are tiny, and numpy is slow to load."""

from collections.abc import Callable
from operator import mul

MAX_STEPS = 40
_SOLVED = 1e-22
_STALLED = 0.995  # a step that keeps more of the energy than this ends the descent
_DIFFERENCE = 1e-7

Vector = list[float]


def squared(residuals: Vector) -> float:
    return sum(r * r for r in residuals)


def minimise(residuals: Callable[[Vector], Vector], start: Vector) -> tuple[Vector, float]:
    """A point at which the sum of squares is locally least, and that sum."""
    point, current, damping = start, residuals(start), 1e-3
    for _ in range(MAX_STEPS):
        if (energy := squared(current)) < _SOLVED:
            break
        slopes = [_slope(residuals, point, current, axis) for axis in range(len(point))]
        normal = [[sum(map(mul, a, b)) for b in slopes] for a in slopes]
        downhill = [-sum(map(mul, slope, current)) for slope in slopes]
        for _ in range(8):
            step = _solve(normal, downhill, damping)
            trial = [x + dx for x, dx in zip(point, step, strict=True)]
            if squared(found := residuals(trial)) < energy:
                point, current, damping = trial, found, max(damping / 10, 1e-9)
                break
            damping *= 10
        if squared(current) > _STALLED * energy:
            break
    return point, squared(current)


def _slope(
    residuals: Callable[[Vector], Vector], point: Vector, current: Vector, axis: int
) -> Vector:
    step = _DIFFERENCE * (abs(point[axis]) + 1e-2)
    moved = residuals([x + step * (index == axis) for index, x in enumerate(point)])
    return [(after - before) / step for after, before in zip(moved, current, strict=True)]


def _solve(matrix: list[Vector], right: Vector, damping: float) -> Vector:
    """Damping makes the matrix positive definite, so elimination needs no pivoting."""
    rows = [[*row, value] for row, value in zip(matrix, right, strict=True)]
    for index, row in enumerate(rows):
        row[index] += damping
    for index, pivot in enumerate(rows):
        for row in rows:
            if row is not pivot and (factor := row[index] / pivot[index]):
                row[:] = [a - factor * b for a, b in zip(row, pivot, strict=True)]
    return [row[-1] / row[index] for index, row in enumerate(rows)]
