"""A run's figures as one SVG, with a panel for each."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # It needs torch.
    from assistant.training.checkpoint import Point

_PANEL, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 270, 250, 46, 255, 34, 200
_COLOURS = ("#2563eb", "#c2410c", "#15803d", "#7e22ce")

Lines = Mapping[str, Sequence[tuple[float, float]]]


def curves(history: Sequence["Point"]) -> str:
    def lines(loss: str) -> Lines:
        return {
            part: [(p.step, getattr(p, part)[loss]) for p in history if getattr(p, part)]
            for part in ("training", "validation")
        }

    return chart({f"{loss} loss": lines(loss) for loss in history[0].training})


def chart(panels: Mapping[str, Lines], unit: str = "step") -> str:
    """A line has one colour in all panels. Words after a comma in its name are not in the key."""
    names = dict.fromkeys(name.partition(",")[0] for lines in panels.values() for name in lines)
    colours = dict(zip(names, cycle(_COLOURS)))
    drawn = (
        f'<g transform="translate({at * _PANEL})">{_panel(title, lines, colours, unit)}</g>'
        for at, (title, lines) in enumerate(panels.items())
    )
    key = (f'<tspan fill="{colour}">— {name}  </tspan>' for name, colour in colours.items())
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_PANEL * len(panels)} {_HEIGHT}" '
        'font-family="sans-serif" font-size="12"><rect width="100%" height="100%" fill="white"/>'
        f'{"".join(drawn)}<text x="{_LEFT}" y="{_HEIGHT - 8}">{"".join(key)}</text></svg>\n'
    )


def _panel(title: str, lines: Lines, colours: Mapping[str, str], unit: str) -> str:
    steps, values = zip(*(point for line in lines.values() for point in line), strict=True)
    low, high, last = min(values), max(values), max(steps)

    def place(step: float, value: float) -> str:
        height = (_BOTTOM - _TOP) * (value - low) / (high - low or 1)
        return f"{_LEFT + (_RIGHT - _LEFT) * step / last:.1f},{_BOTTOM - height:.1f}"

    parts = [
        f'<text x="{_LEFT}" y="20" font-weight="bold">{title}</text>',
        f'<path d="M{_LEFT} {_TOP}V{_BOTTOM}H{_RIGHT}" fill="none" stroke="#888"/>',
        f'<text x="{_LEFT - 5}" y="{_TOP + 4}" text-anchor="end">{high:.2f}</text>',
        f'<text x="{_LEFT - 5}" y="{_BOTTOM + 4}" text-anchor="end">{low:.2f}</text>',
        f'<text x="{_RIGHT}" y="{_BOTTOM + 18}" text-anchor="end">{unit} {last}</text>',
    ]
    for name, line in lines.items():
        points, colour = " ".join(place(*point) for point in line), colours[name.partition(",")[0]]
        parts.append(f'<polyline points="{points}" fill="none" stroke="{colour}"/>')
    return "".join(parts)
