"""A dataset's folder: a shard per module and table, a record per module, and the manifest.

A module's record is written after its shards and removed before them, so a module with a record
is whole, whenever the job was killed.
"""

import contextlib
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import BaseModel, ValidationError

from assistant.datasets.schema import FORMAT_VERSION, SCHEMAS, Row
from assistant.datasets.splits import HELD_OUT, TEST, TRAIN, VALIDATION
from lean_bridge.errors import MathesisError
from lean_bridge.files import make_folder, replacing, require_own, write_atomically

MANIFEST = "manifest.json"
SPLITS = (TRAIN, VALIDATION, TEST, HELD_OUT)
_ROWS_PER_GROUP = 1000


class Record(BaseModel):
    module: str
    fingerprint: str
    split: str
    steps: int
    labelled: int
    declarations: int
    constants: int = 0
    step_bytes: int
    unlabelled: dict[str, int]


class Manifest(BaseModel):
    version: int = FORMAT_VERSION
    toolchain: dict[str, str]
    project: dict[str, str | None] | None
    hold_out: list[str]
    counts: dict[str, int] = {}
    unlabelled: dict[str, int] = {}
    failed: dict[str, str] = {}
    modules: list[str] = []
    pending: list[str] = []  # taken out of one split, and not yet exported to the other


class DatasetFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def directory(self, table: str, split: str) -> Path:
        """Held-out shards are beside the tables, so reading a table's folder never finds them."""
        return self.path / (f"{HELD_OUT}/{table}" if split == HELD_OUT else f"{table}/{split}")

    def shard(self, table: str, split: str, module: str) -> Path:
        return self.directory(table, split) / f"{module}.parquet"

    def manifest(self) -> Manifest | None:
        """None for a new folder. One that holds anything else is refused."""
        file = self.path / MANIFEST
        if not file.exists():
            require_empty(self.path)
            return None
        try:
            fields = dict(json.loads(file.read_bytes()))
            if fields.get("version") != FORMAT_VERSION:
                raise MathesisError(f"{self.path} is in a format that this release does not know")
            return Manifest.model_validate(fields)
        except (OSError, ValueError, TypeError) as error:
            raise MathesisError(f"{file} is not a dataset's manifest") from error

    def write_manifest(self, manifest: Manifest) -> Manifest:
        """With the counts of what the folder holds now."""
        records = self.records().values()
        totals = ("steps", "labelled", "declarations", "step_bytes")
        counts = {name: sum(getattr(record, name) for record in records) for name in totals}
        causes = sum((Counter(record.unlabelled) for record in records), Counter[str]())
        update = {
            "counts": {"modules": len(records), **counts},
            "unlabelled": dict(causes.most_common()),
            "modules": [record.module for record in records],
        }
        manifest = manifest.model_copy(update=update)
        write_atomically(self.path / MANIFEST, manifest.model_dump_json(indent=2).encode() + b"\n")
        return manifest

    def records(self) -> dict[str, Record]:
        """Of the modules that are whole, in order of name."""
        found = {}
        for file in (self.path / "modules").glob("*.json"):
            with contextlib.suppress(ValidationError):
                record = Record.model_validate_json(file.read_bytes())
                tables = (table for table in SCHEMAS if getattr(record, table))
                if all(self.shard(t, record.split, record.module).is_file() for t in tables):
                    found[record.module] = record
        return dict(sorted(found.items()))

    def write(
        self, module: str, fingerprint: str, split: str, tables: dict[str, list[Row]]
    ) -> None:
        self.remove(module)
        for table, rows in tables.items():
            require_own(self.shard(table, split, module), lambda _: False)
            if rows:
                self._write_shard(self.shard(table, split, module), SCHEMAS[table], rows)
        steps = tables["steps"]
        causes = Counter(row["unlabelled"] for row in steps if "unlabelled" in row)
        record = Record(
            module=module,
            fingerprint=fingerprint,
            split=split,
            steps=len(steps),
            labelled=len(steps) - causes.total(),
            declarations=len(tables["declarations"]),
            constants=len(tables["constants"]),
            step_bytes=self.shard("steps", split, module).stat().st_size if steps else 0,
            unlabelled=causes,
        )
        make_folder(self.path / "modules")
        write_atomically(self._record(module), record.model_dump_json().encode())

    def remove(self, module: str) -> None:
        is_recorded = self._record(module).exists()
        self._record(module).unlink(missing_ok=True)
        for shard in (self.shard(table, split, module) for table in SCHEMAS for split in SPLITS):
            if is_recorded or _is_shard(shard):
                shard.unlink(missing_ok=True)

    def sweep(self) -> None:
        """Removes what a killed job left half written."""
        whole = self.records()
        for draft in self.path.rglob(".mathesis-*.tmp"):
            draft.unlink()
        for directory in (self.directory(table, split) for table in SCHEMAS for split in SPLITS):
            for shard in directory.glob("*.parquet"):
                if shard.stem not in whole and _is_shard(shard):
                    shard.unlink()

    def read(self, table: str, record: Record, columns: list[str]) -> Iterator[Row]:
        if getattr(record, table):
            file = pq.ParquetFile(self.shard(table, record.split, record.module))
            for batch in file.iter_batches(columns=columns):
                yield from batch.to_pylist()

    def _record(self, module: str) -> Path:
        return self.path / "modules" / f"{module}.json"

    @staticmethod
    def _write_shard(path: Path, schema: Any, rows: list[Row]) -> None:
        make_folder(path.parent)
        with (
            replacing(path) as stream,
            pq.ParquetWriter(stream, schema, compression="zstd", compression_level=6) as writer,
        ):
            for start in range(0, len(rows), _ROWS_PER_GROUP):
                group = rows[start : start + _ROWS_PER_GROUP]
                writer.write_table(pa.Table.from_pylist(group, schema))


def _is_shard(path: Path) -> bool:
    """One of ours has our metadata, and is named for the module of its rows."""
    try:
        with pq.ParquetFile(path) as file:
            if all(file.schema_arrow.metadata != schema.metadata for schema in SCHEMAS.values()):
                return False
            return set(file.read(["module"])["module"].to_pylist()) == {path.stem}
    except (OSError, KeyError, pa.ArrowException):
        return False


def require_empty(path: Path, but_for: Path | None = None) -> None:
    entries = path.iterdir() if path.is_dir() else ()
    if any(not entry.name.startswith(".") and entry != but_for for entry in entries):
        raise MathesisError(f"{path} holds something other than this dataset; give another --out")
