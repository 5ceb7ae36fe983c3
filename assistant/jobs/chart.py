"""Line charts as SVG, with no script and nothing to fetch. The same data gives the same bytes."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from lean_bridge.files import is_signed, signed

Lines = Mapping[str, Sequence[tuple[float, float]]]

_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "mathesis",
    "text.parse_math": False,  # A `$` is only a dollar sign.
    "axes.grid": True,
    "grid.alpha": 0.3,
    "xtick.bottom": False,  # Ticks are drawn with links.
    "ytick.left": False,
}
_UNSIGNED = (
    b'font-family="sans-serif" font-size="12"><rect width="100%" height="100%" fill="white"/><g '
)


def chart(panels: Mapping[str, Lines], unit: str = "step", **axes: Any) -> str:
    """A panel for each title. `axes` are options of Matplotlib's `Axes.set`, such as `xscale`.

    A line has one colour in all panels. Words after a comma in its name are not in the key.
    """
    from matplotlib import style
    from matplotlib.figure import Figure

    names = list(dict.fromkeys(n.partition(",")[0] for lines in panels.values() for n in lines))
    with style.context(["default", _STYLE]), io.StringIO() as stream:
        figure, key = Figure((max(8, 3.2 * len(panels)), 3.2), layout="constrained"), {}
        for at, (title, lines) in enumerate(panels.items(), 1):
            panel = figure.add_subplot(1, len(panels), at, title=title, xlabel=unit, **axes)
            panel.xaxis.set_major_formatter("{x:g}")
            for number, (name, points) in enumerate(lines.items()):
                shown = name.partition(",")[0]
                xs, ys = [x for x, _ in points], [y for _, y in points]
                (key[shown],) = panel.plot(
                    xs, ys, f"C{names.index(shown)}", gid=f"curve-{at}-{number}"
                )
        if len(key) > 1:
            figure.legend(key.values(), key, loc="outside lower center", ncols=len(key))
        figure.savefig(
            stream, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
        )
        svg = stream.getvalue()
    return signed(svg[svg.index("<svg") :])


def is_chart(file: Path) -> bool:
    """Whether `chart` made this file. Those of 0.1.0 have no signature."""
    data = file.read_bytes()
    return is_signed(data) or (_UNSIGNED in data[:200] and data.endswith(b"</text></svg>\n"))
