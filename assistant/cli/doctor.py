"""`mathesis doctor`."""

import platform
from pathlib import Path

from assistant.cli import options
from assistant.cli.terminal import say
from assistant.prover import Prover
from lean_bridge.errors import MathesisError, WorkerBuildError
from lean_bridge.files import cache_directory
from lean_bridge.projects.project import find_project, set_up
from lean_bridge.projects.toolchain import TESTED_VERSION, Toolchain, find_toolchain
from lean_bridge.workers.build import worker_executable
from lean_bridge.workers.drivers import is_worker_off, worker_if_any
from lean_bridge.workers.native import NativeBuildError, build_now

_SAMPLE = "example (a b : Nat) (h : a < b) : a + 1 ≤ b := by\n  sorry\n"
_FALLBACK_LACKS = (
    "It proves less, and has no counterexamples, certificates, Brain, lemma retrieval, proposer, "
    "`graph` or `conjecture`."
)


def doctor(project: options.Project = None) -> None:
    """Check the set-up, from finding Lean to proving a small goal."""
    _show("python", f"{platform.python_version()} on {platform.system()} {platform.machine()}")
    _show("cache", cache_directory())
    project = find_project(Path(), project)
    _show("project", project or "none: plain Lean")
    toolchain = find_toolchain(project, say)
    caveat = "" if toolchain.version() == TESTED_VERSION else f" (only {TESTED_VERSION} is tested)"
    _show("lean", toolchain.describe().removeprefix("Lean ") + caveat)
    _show_driver(toolchain)
    if project is not None:
        _show("mathlib", _mathlib_state(toolchain, project))
        _show_native_tactics(toolchain, project)
    with Prover(project) as prover:
        report = prover.prove_text(_SAMPLE)
    if report.errors or not report.all_proved:
        raise MathesisError(f"a sample goal was not proved: {report.errors or report.results}")
    _show("proof", f"a sample goal was proved by `{report.results[0].proof}`")


def _show_driver(toolchain: Toolchain) -> None:
    cause = "MATHESIS_WORKER is off"
    if not is_worker_off():
        try:
            _show("worker", worker_executable(toolchain, say))
            return
        except WorkerBuildError as error:
            cause = str(error)
    _show("worker", f"not in use: {cause}")
    _show("fallback", f"Lean's language server is driven in its place. {_FALLBACK_LACKS}")


def _show_native_tactics(toolchain: Toolchain, project: Path) -> None:
    try:
        if worker_if_any(toolchain, say) and (library := build_now(toolchain, project, say)):
            _show("tactics", f"compiled, in {library}")
    except NativeBuildError as error:
        _show("tactics", f"interpreted, which is slower, because {error}")


def _mathlib_state(toolchain: Toolchain, project: Path) -> str:
    set_up(toolchain, project, "", None)
    try:
        setup, _ = set_up(toolchain, project, "import Mathlib.Init\n", None)
    except MathesisError as error:
        return str(error)
    return "found" if '"Mathlib.Init"' in setup.lake_json else "not a dependency"


def _show(subject: str, finding: object) -> None:
    print(f"{subject:<8} {finding}", flush=True)
