"""A dataset's folder: a shard per module and table, a record per module, and the manifest.

A module's record is written after its shards and removed before them, so a module with a record
is whole, whenever the job was killed.
"""

import contextlib
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import BaseModel, ValidationError

from assistant.datasets.schema import FORMAT_VERSION, SCHEMAS, Row
from assistant.datasets.splits import HELD_OUT, TEST, TRAIN, VALIDATION
from assistant.jobs.folder import Folder, starts_with
from lean_bridge.errors import MathesisError

MANIFEST, SHARDS = "manifest.json", "*/*/*.parquet"
SPLITS = (TRAIN, VALIDATION, TEST, HELD_OUT)
_PARQUET_OPTIONS = {"row_group_size": 1000, "compression": "zstd", "compression_level": 6}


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
        self.path, self.files = path, Folder.at(path)

    def manifest(self) -> Manifest | None:
        fields = self.files.manifest(MANIFEST)
        try:
            return None if fields is None else Manifest.model_validate(fields)
        except ValidationError as error:
            raise MathesisError(f"{self.path / MANIFEST} is not a dataset's manifest") from error

    def write_manifest(self, manifest: Manifest) -> None:
        """First brings its counts up to date with what the folder holds."""
        records = self.records()
        manifest.modules, manifest.counts = list(records), {"modules": len(records)}
        for total in ("steps", "labelled", "declarations", "step_bytes"):
            manifest.counts[total] = sum(getattr(record, total) for record in records.values())
        causes = sum((Counter(record.unlabelled) for record in records.values()), Counter[str]())
        manifest.unlabelled = dict(causes.most_common())
        self.files.write_manifest(MANIFEST, manifest.model_dump())

    def records(self) -> dict[str, Record]:
        """Of the modules that are whole, in order of name."""
        found = {}
        for file in self.path.glob(_record("*")):
            with contextlib.suppress(ValidationError):
                record = Record.model_validate_json(file.read_bytes())
                shards = (
                    shard(t, record.split, record.module) for t in SCHEMAS if getattr(record, t)
                )
                if all((self.path / name).is_file() for name in shards):
                    found[record.module] = record
        return dict(sorted(found.items()))

    def read(self, table: str, record: Record, columns: list[str]) -> Iterator[Row]:
        if getattr(record, table):
            file = pq.ParquetFile(self.path / shard(table, record.split, record.module))
            for batch in file.iter_batches(columns=columns):
                yield from batch.to_pylist()

    def write(
        self, module: str, fingerprint: str, split: str, tables: dict[str, list[Row]]
    ) -> None:
        self.remove(module)
        for table, rows in tables.items():
            if rows:
                with self.files.writing(shard(table, split, module)) as stream:
                    columns = pa.Table.from_pylist(rows, SCHEMAS[table])
                    pq.write_table(columns, stream, **_PARQUET_OPTIONS)
        steps = self.path / shard("steps", split, module)
        causes = Counter(row["unlabelled"] for row in tables["steps"] if "unlabelled" in row)
        record = Record(
            module=module,
            fingerprint=fingerprint,
            split=split,
            **{table: len(rows) for table, rows in tables.items()},
            labelled=len(tables["steps"]) - causes.total(),
            step_bytes=steps.stat().st_size if tables["steps"] else 0,
            unlabelled=causes,
        )
        self.files.write(_record(module), record.model_dump_json().encode())

    def remove(self, module: str) -> None:
        names = [_record(module), *(shard(t, split, module) for t in SCHEMAS for split in SPLITS)]
        if (self.path / names[0]).exists():  # An edited shard must not stay in the wrong split.
            self.files.require_writable(*names)
        for name in names:
            self.files.remove(name)

    def keep_only(self, modules: Collection[str]) -> None:
        """The shards that a killed job left without a record go too."""
        for module in {*self.records(), *(f.stem for f in self.path.glob(SHARDS))} - {*modules}:
            self.remove(module)


def shard(table: str, split: str, module: str) -> str:
    """Held-out shards are beside the tables, so reading a table's folder never finds them."""
    directory = f"{HELD_OUT}/{table}" if split == HELD_OUT else f"{table}/{split}"
    return f"{directory}/{module}.parquet"


is_manifest = starts_with(rb'{\s*"version": \d+,\s*"toolchain"')


def is_shard(path: Path) -> bool:
    """One of ours has our metadata, and is named for the module of its rows."""
    try:
        with pq.ParquetFile(path) as file:
            is_ours = file.schema_arrow.metadata == SCHEMAS["steps"].metadata
            return is_ours and set(file.read(["module"])["module"].to_pylist()) == {path.stem}
    except (OSError, KeyError, pa.ArrowException):
        return False


def _record(module: str) -> str:
    return f"modules/{module}.json"
