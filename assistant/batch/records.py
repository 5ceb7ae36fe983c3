"""Tables of rows: JSONL, a JSON array or Parquet."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError

from lean_bridge.errors import MathesisError
from lean_bridge.files import read_text
from lean_bridge.text.source import BYTE_ORDER_MARK

MAX_TABLE_BYTES = 256 * 2**20

R = TypeVar("R", bound=BaseModel)


class Place(NamedTuple):
    prefix: str  # starts a message
    phrase: str  # refers back to it: "on line 3"

    @classmethod
    def line(cls, path: Path, number: int) -> "Place":
        return cls(f"{path}:{number}", f"on line {number}")


def read_records(path: Path, shape: type[R], noun: str) -> Iterator[tuple[Place, R]]:
    for place, raw in _rows(path):
        is_line = isinstance(raw, bytes)
        try:
            yield place, shape.model_validate_json(raw) if is_line else shape.model_validate(raw)
        except ValidationError as error:
            cause = _cause(error).replace("line 1 column", "column")
            advice = " (one JSON object a line)" if is_line else ""
            raise MathesisError(f"{place.prefix}: malformed {noun}: {cause}{advice}") from error


def _cause(error: ValidationError) -> str:
    fault = error.errors()[0]
    return ": ".join([*map(str, fault["loc"]), fault["msg"]])


def _rows(path: Path) -> Iterator[tuple[Place, Any]]:
    is_parquet = path.suffix.lower() == ".parquet"
    text = "" if is_parquet else read_text(path, MAX_TABLE_BYTES).removeprefix(BYTE_ORDER_MARK)
    if not (is_parquet or text.lstrip().startswith("[")):
        lines = enumerate(text.split("\n"), 1)
        return ((Place.line(path, n), line.encode()) for n, line in lines if line.strip())
    try:
        rows = _parquet_rows(path) if is_parquet else TypeAdapter(list[Any]).validate_json(text)
    except ValidationError as error:
        raise MathesisError(f"{path}: malformed array: {_cause(error)}") from error
    return ((Place(f"{path}: row {n}", f"in row {n}"), row) for n, row in enumerate(rows, 1))


def _parquet_rows(path: Path) -> list[Any]:
    import pyarrow
    import pyarrow.parquet

    try:
        with path.open("rb") as stream:
            file = pyarrow.parquet.ParquetFile(stream)
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            if sum(group.total_byte_size for group in groups) > MAX_TABLE_BYTES:
                raise MathesisError(f"{path}: larger than the limit of {MAX_TABLE_BYTES >> 20} MiB")
            return list(file.read().to_pylist())
    except (OSError, pyarrow.ArrowException) as error:
        raise MathesisError(f"{path}: not a readable Parquet file: {error}") from error
