"""The samples in a folder: an exported dataset's modules, or what `train expert` has found."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from assistant.datasets.folder import MANIFEST, DatasetFolder
from assistant.datasets.splits import TRAIN, VALIDATION
from assistant.training.experience import EXPERIENCE, experience_sources
from assistant.training.samples import SampleSource, module_samples
from lean_bridge.errors import MathesisError


def open_dataset(path: Path) -> DatasetFolder:
    """In either of `export`'s layouts."""
    for folder in map(DatasetFolder, (path, path / "parquet")):
        if (folder.path / MANIFEST).is_file() and folder.manifest():
            return folder
    raise MathesisError(f"{path} is not a folder that `mathesis export` has written")


def sources_in(paths: Sequence[Path]) -> tuple[list[SampleSource], list[SampleSource]]:
    """For training and for validation. Test modules and held-out ones are in neither."""
    found: dict[str, list[SampleSource]] = {TRAIN: [], VALIDATION: []}
    for path in paths:
        if (path / EXPERIENCE).is_dir():
            found[TRAIN] += experience_sources(path)
            continue
        folder = open_dataset(path)
        for name, record in folder.records().items():
            if record.split in found and record.steps:
                samples = partial(module_samples, folder, record)
                found[record.split].append(SampleSource(name, record.fingerprint, samples))
    return found[TRAIN], found[VALIDATION]
