"""A run's losses as one SVG, with a panel for each."""

from collections.abc import Sequence

from assistant.training.checkpoint import Point

_PANEL, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 270, 250, 46, 255, 34, 200
_COLOURS = {"training": "#2563eb", "validation": "#c2410c"}


def curves(history: Sequence[Point]) -> str:
    names = list(history[0].training)
    panels = (
        f'<g transform="translate({at * _PANEL})">{_panel(name, history)}</g>'
        for at, name in enumerate(names)
    )
    key = (f'<tspan fill="{colour}">— {name}  </tspan>' for name, colour in _COLOURS.items())
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_PANEL * len(names)} {_HEIGHT}" '
        'font-family="sans-serif" font-size="12"><rect width="100%" height="100%" fill="white"/>'
        f'{"".join(panels)}<text x="{_LEFT}" y="{_HEIGHT - 8}">{"".join(key)}</text></svg>\n'
    )


def _panel(loss: str, history: Sequence[Point]) -> str:
    lines = {
        name: [(p.step, getattr(p, name)[loss]) for p in history if getattr(p, name)]
        for name in _COLOURS
    }
    values = [value for line in lines.values() for _, value in line]
    low, high, last = min(values), max(values), history[-1].step

    def place(step: int, value: float) -> str:
        height = (_BOTTOM - _TOP) * (value - low) / (high - low or 1)
        return f"{_LEFT + (_RIGHT - _LEFT) * step / last:.1f},{_BOTTOM - height:.1f}"

    parts = [
        f'<text x="{_LEFT}" y="20" font-weight="bold">{loss} loss</text>',
        f'<path d="M{_LEFT} {_TOP}V{_BOTTOM}H{_RIGHT}" fill="none" stroke="#888"/>',
        f'<text x="{_LEFT - 5}" y="{_TOP + 4}" text-anchor="end">{high:.2f}</text>',
        f'<text x="{_LEFT - 5}" y="{_BOTTOM + 4}" text-anchor="end">{low:.2f}</text>',
        f'<text x="{_RIGHT}" y="{_BOTTOM + 18}" text-anchor="end">step {last}</text>',
    ]
    for name, line in lines.items():
        points = " ".join(place(*point) for point in line)
        parts.append(f'<polyline points="{points}" fill="none" stroke="{_COLOURS[name]}"/>')
    return "".join(parts)
