"""The dataset's tables. `docs/datasets.md` explains each column."""

from typing import Any

import pyarrow as pa

FORMAT_VERSION = 1

Row = dict[str, Any]

_TEXT = pa.string()
PLACE = ("line", "column", "end_line", "end_column")
_PLACE = [(name, pa.int32()) for name in PLACE]
_SPLITS = [("theorem_split", _TEXT), ("module_split", _TEXT)]
_GOALS = pa.list_(pa.struct([("text", _TEXT), ("graph", _TEXT)]))
_OFFERED = pa.list_(
    pa.struct([("name", _TEXT), ("use", _TEXT), ("place", pa.int32()), ("score", pa.float32())])
)
_ACTION = [(name, _TEXT) for name in ("operator", "operands", "tactic", "graph")]
_METADATA = {"mathesis_format": str(FORMAT_VERSION)}

_COLUMNS = {
    "steps": [
        ("module", _TEXT),
        ("theorem", _TEXT),
        ("index", pa.int32()),
        ("parent", pa.int32()),
        ("kind", _TEXT),
        ("tactic", _TEXT),
        *_PLACE,
        ("goals_before", _GOALS),
        ("goals_after", _GOALS),
        ("subgoals", _GOALS),
        ("premises", pa.list_(pa.struct([("name", _TEXT), ("module", _TEXT), *_PLACE]))),
        ("offered", _OFFERED),
        ("label", pa.list_(pa.struct([*_ACTION, ("offered", _OFFERED)]))),
        ("unlabelled", _TEXT),
        *_SPLITS,
    ],
    "declarations": [
        ("module", _TEXT),
        ("name", _TEXT),
        ("kind", _TEXT),
        ("private", pa.bool_()),
        ("written", pa.bool_()),
        *_PLACE,
        ("statement", _TEXT),
        ("docstring", _TEXT),
        ("graph", _TEXT),
        ("dependencies", pa.list_(_TEXT)),
        ("script", pa.list_(_TEXT)),
        *_SPLITS,
    ],
    "constants": [
        ("module", _TEXT),
        ("name", _TEXT),
        ("kind", _TEXT),
        ("regions", pa.list_(pa.list_(_TEXT))),
        ("arity", pa.int32()),
        ("simp", pa.bool_()),
        ("line", pa.int32()),
    ],
}
SCHEMAS = {table: pa.schema(columns, _METADATA) for table, columns in _COLUMNS.items()}
