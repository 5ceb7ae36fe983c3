"""Problems proved against time, as SVG."""

from collections.abc import Sequence
from math import ceil, log10

_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 760, 290, 56, 736, 14, 246
_LEAST_EXPONENT = -2


def proved_against_time(seconds: Sequence[float], total: int) -> str:
    last_exponent = max(1, ceil(log10(max([1.0, *seconds]))))

    def x(time: float) -> float:
        exponent = log10(max(time, 10**_LEAST_EXPONENT)) - _LEAST_EXPONENT
        return round(_LEFT + (_RIGHT - _LEFT) * exponent / (last_exponent - _LEAST_EXPONENT), 1)

    def y(count: int) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * count / max(1, total), 1)

    parts = []
    for time in (10**exponent for exponent in range(_LEAST_EXPONENT, last_exponent + 1)):
        parts.append(f'<path class="grid" d="M{x(time)} {_TOP}V{_BOTTOM}"/>')
        parts.append(f'<text x="{x(time)}" y="{_BOTTOM + 18}" text-anchor="middle">{time:g}</text>')
    for count in sorted({round(total * quarter / 4) for quarter in range(5)}):
        parts.append(f'<path class="grid" d="M{_LEFT} {y(count)}H{_RIGHT}"/>')
        parts.append(f'<text x="{_LEFT - 8}" y="{y(count) + 4}" text-anchor="end">{count}</text>')
    heights = {x(time): y(count) for count, time in enumerate(sorted(seconds), 1)}
    stairs = "".join(f"H{across}V{up}" for across, up in heights.items())
    return (
        f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="Proved against time">'
        f'{"".join(parts)}<path class="curve" d="M{_LEFT} {_BOTTOM}{stairs}H{_RIGHT}"/>'
        f'<text x="{(_LEFT + _RIGHT) / 2}" y="{_HEIGHT - 6}" text-anchor="middle">'
        "seconds for a problem, its final check included</text></svg>"
    )
