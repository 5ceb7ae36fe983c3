"""The time, memory, size and labels of an export, beside Lean compiling the same modules."""

import json
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import psutil

from benchmarks.common import MATHESIS, mathlib_arguments
from lean_bridge.projects.modules import Module, Modules
from lean_bridge.projects.project import set_up
from lean_bridge.projects.toolchain import find_toolchain
from lean_bridge.system import private_memory
from lean_bridge.text.source import Source

WORKERS = 2


def timed_export(project: Path, out: Path, arguments: list[str]) -> tuple[float, list[int]]:
    """Wall-clock seconds, and each second's largest process."""
    command = [*MATHESIS, "export", *arguments, "--out", str(out)]
    command += ["--project", str(project), "--workers", str(WORKERS)]
    started, peaks = time.monotonic(), []
    with psutil.Popen(command) as job:
        while job.poll() is None:
            family = [job, *job.children(recursive=True)]
            peaks.append(max(private_memory(process.pid) for process in family))
            time.sleep(1)
    return time.monotonic() - started, peaks


def write_setup(modules: Modules, scratch: Path, module: Module) -> None:
    header = Source.read(module.source).header.text
    setup, name = set_up(modules.toolchain, modules.project, header, module.source)
    (scratch / f"{module.name}.json").write_text(
        json.dumps(json.loads(setup.lake_json) | {"name": name})
    )


def compile_module(modules: Modules, scratch: Path, module: Module) -> None:
    """As Lake would, into a scratch folder."""
    stem = scratch / module.name
    command = [
        str(modules.toolchain.program("lean")),
        str(module.source),
        "--setup",
        f"{stem}.json",
    ]
    command += ["-o", f"{stem}.olean", "-i", f"{stem}.ilean", "-c", f"{stem}.c"]
    subprocess.run(command, cwd=modules.project, check=True, capture_output=True)


def timed_compilation(project: Path, names: list[str]) -> float:
    modules = Modules(find_toolchain(project, print), project)
    found = list(filter(None, map(modules.find, names)))
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(WORKERS) as executor:
        list(executor.map(partial(write_setup, modules, Path(scratch)), found))
        started = time.monotonic()
        list(executor.map(partial(compile_module, modules, Path(scratch)), found))
        return time.monotonic() - started


def main() -> None:
    parser = mathlib_arguments(__doc__)
    parser.add_argument("modules", nargs="+")
    parser.add_argument("--out", type=Path, required=True, help="a new folder")
    parser.add_argument("--hold-out", metavar="FILE")
    parser.add_argument("--no-compile", action="store_true", help="do not time Lean")
    arguments = parser.parse_args()
    project = arguments.project.resolve()
    held = ["--hold-out", arguments.hold_out] if arguments.hold_out else []
    seconds, peaks = timed_export(project, arguments.out, arguments.modules + held)
    manifest = json.loads((arguments.out / "manifest.json").read_bytes())
    counts, half = manifest["counts"], len(peaks) // 2
    steps = counts["steps"]
    print(f"{counts['labelled'] / steps:.1%} labelled")
    print(f"{counts['step_bytes'] / steps:.0f} bytes a step")
    for cause, count in list(manifest["unlabelled"].items())[:8]:
        print(f"  {count / steps:.1%} {cause}")
    print(f"largest process: {max(peaks[:half]) >> 20} MiB, then {max(peaks[half:]) >> 20} MiB")
    print(f"export {seconds:.0f} s", flush=True)
    if not arguments.no_compile:
        print(f"Lean {timed_compilation(project, manifest['modules']):.0f} s")


if __name__ == "__main__":
    main()
