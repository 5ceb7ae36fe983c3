"""`run.json`: all that a run's figures depend on."""

import json
from dataclasses import asdict
from importlib import metadata
from pathlib import Path

from assistant.batch.job import Job, Row
from assistant.brain.choice import NO_MODEL, RULES, describe_model, is_url
from lean_bridge.errors import MathesisError
from lean_bridge.projects.repository import checkout_of
from lean_bridge.projects.toolchain import Toolchain
from lean_bridge.workers.drivers import worker_if_any

FORMAT_VERSION = 1

# What a manifest means by leaving a setting out. Versions that it leaves out are unknown.
_DEFAULTS: Row = {"steps": None, "seed": 0, "attempts": 1, "model": RULES, "proposer": None}
_DEFAULTS |= {"driver": "worker"}


def settings_of(job: Job, problems_digest: str, toolchain: Toolchain) -> Row:
    return {
        "problems": problems_digest,
        "timeout": job.timeout,
        "steps": job.steps,
        "attempts": job.attempts,
        "seed": job.seed,
        "search": job.search,
        "srk": job.srk,
        "model": RULES if job.search == "portfolio" else describe_model(job.model),
        "proposer": job.proposer and asdict(job.proposer),
        "project": job.project and str(job.project),
        "lean": f"{toolchain.version()} ({toolchain.githash[:12]})",
        "driver": "worker" if worker_if_any(toolchain, lambda _: None) else "fallback",
        "commits": job.project and _commits(job.project),
    }


def model_for_run(given: str | None, folder: Path) -> str | None:
    """A run that was started on rules alone goes on with them. Every worker must find a file."""
    if given is None:
        is_resumed = (folder / "run.json").is_file()
        return NO_MODEL if is_resumed and read_manifest(folder)["model"] == RULES else None
    return given if given == NO_MODEL or is_url(given) else str(Path(given).absolute())


def search_for_run(given: str | None, folder: Path) -> str:
    """A run that was started when tree search was the default goes on with it."""
    is_resumed = given is None and (folder / "run.json").is_file()
    if is_resumed and read_manifest(folder).get("search") == "puct":
        return "puct"
    return given or "auto"


def release() -> str:
    try:
        return metadata.version("mathesis")
    except metadata.PackageNotFoundError:
        return "unknown"


def read_manifest(folder: Path) -> Row:
    try:
        stored = dict(json.loads((folder / "run.json").read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise MathesisError(f"{folder} has no readable run.json") from error
    if stored.get("version") != FORMAT_VERSION:
        raise MathesisError(f"{folder} is in a format that this release does not know")
    if not {"problems", "timeout"} <= stored.keys():
        raise MathesisError(f"{folder / 'run.json'} is not that of a `bench` run")
    return _DEFAULTS | stored


def differences(one: Row, other: Row) -> list[str]:
    return [name for name, value in one.items() if other.get(name, value) != value]


def _commits(project: Path) -> Row:
    packages = json.loads((project / "lake-manifest.json").read_bytes())["packages"]
    pinned = {package["name"]: package["rev"] for package in packages if "rev" in package}
    return {".": checkout_of(project).commit} | pinned
