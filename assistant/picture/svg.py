"""A goal's hypergraph as SVG, alone or in a page. Nodes are round and edges are square."""

import math
from collections.abc import Iterator
from html import escape
from itertools import cycle

from assistant.picture.layout import ROW_HEIGHT, Box, lay_out
from lean_bridge.hypergraph.graph import Hypergraph, Kind

_FILLS = {
    Kind.VARIABLE: "#dbeafe",
    Kind.CONSTANT: "#e5e7eb",
    Kind.COMPOUND: "#dcfce7",
    Kind.PREDICATE: "#fef3c7",
    Kind.CONNECTIVE: "#fde2e2",
    Kind.QUANTIFIER: "#ede9fe",
}
_LINK_COLOURS = ("#2563eb", "#dc2626", "#059669", "#d97706", "#7c3aed", "#475569")  # by source
_NODES = (Kind.VARIABLE, Kind.CONSTANT, Kind.COMPOUND)
_TOP, _HALF_HEIGHT = 48, 18
_KEY_WIDTH, _KEY_HEIGHT = 108, 20  # of one entry of the legend


def as_svg(graph: Hypergraph) -> str:
    boxes = lay_out(graph)
    width = max(_KEY_WIDTH, *(box.x + box.room / 2 for box in boxes.values()))
    drawn = {graph.kind(entity) for entity in boxes}
    kinds = [kind for kind in _FILLS if kind in drawn]
    columns = min(len(kinds), int(width // _KEY_WIDTH))
    legend_top = max(map(_y, boxes.values())) + _HALF_HEIGHT + _KEY_HEIGHT
    height = legend_top + _KEY_HEIGHT * math.ceil(len(kinds) / columns) + 4
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
        'font-family="monospace" font-size="14" text-anchor="middle" role="img">',
        '<rect width="100%" height="100%" fill="white"/>',
    ]
    for box, colour in zip(boxes.values(), cycle(_LINK_COLOURS)):
        parts += _links(box, [boxes[operand] for operand in box.operands], colour)
    for entity, box in boxes.items():
        parts += _shape(box, graph.kind(entity))
    left = (width - columns * _KEY_WIDTH) / 2
    for index, kind in enumerate(kinds):
        row, column = divmod(index, columns)
        parts += _key(kind, round(left + column * _KEY_WIDTH), legend_top + row * _KEY_HEIGHT)
    return "\n".join([*parts, "</svg>"])


def as_html(title: str, goal: str, svg: str) -> str:
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        f"<title>{escape(title)}</title>\n<h1>{escape(title)}</h1>\n"
        f"<pre>{escape(goal)}</pre>\n{svg}\n</html>\n"
    )


def _y(box: Box) -> float:
    return _TOP + box.row * ROW_HEIGHT


def _links(box: Box, operands: list[Box], colour: str) -> Iterator[str]:
    """Operands leave the box in their order, from left to right."""
    for index, operand in enumerate(operands):
        x = box.x + box.width * ((index + 1) / (len(operands) + 1) - 0.5)
        top, bottom = _y(box) + _HALF_HEIGHT, _y(operand) - _HALF_HEIGHT
        yield (
            f'<path d="M{x:.0f} {top} C{x:.0f} {top + 28} {operand.x:.0f} {bottom - 28} '
            f'{operand.x:.0f} {bottom}" fill="none" stroke="{colour}"/>'
        )


def _shape(box: Box, kind: Kind) -> Iterator[str]:
    x, y = round(box.x), _y(box)
    yield (
        f'<rect x="{x - box.width / 2:.0f}" y="{y - _HALF_HEIGHT}" width="{box.width:.0f}" '
        f'height="{2 * _HALF_HEIGHT}" rx="{16 if kind in _NODES else 2}" fill="{_FILLS[kind]}" '
        f'stroke="#334155" stroke-width="{2.5 if box.roles else 1}"/>'
    )
    yield f'<text x="{x}" y="{y + (-1 if box.type_caption else 5)}">{escape(box.caption)}</text>'
    if box.type_caption:
        yield f'<text x="{x}" y="{y + 13}" font-size="12">{escape(box.type_caption)}</text>'
    if box.roles:
        yield f'<text x="{x}" y="{y - 25}" font-weight="bold">{escape(box.roles)}</text>'


def _key(kind: Kind, x: float, y: float) -> Iterator[str]:
    fill = _FILLS[kind]
    yield f'<rect x="{x + 8}" y="{y}" width="12" height="12" fill="{fill}" stroke="#334155"/>'
    yield f'<text x="{x + 26}" y="{y + 10}" font-size="12" text-anchor="start">{kind}</text>'
