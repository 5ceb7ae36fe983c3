"""Compiles a project's tactics into one shared library, in our cache. The project is only read.

Lean interprets the tactics of Aesop and Mathlib, which takes more than half of their time. It runs
compiled code in their place if a loaded library has it.
"""

import contextlib
import hashlib
import json
import os
import shutil
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from lean_bridge import system
from lean_bridge.errors import CancelledError, MathesisError
from lean_bridge.files import cache_directory, write_atomically
from lean_bridge.projects.project import Setup, search_paths
from lean_bridge.projects.stamps import stamp_of
from lean_bridge.projects.toolchain import Notify, Toolchain
from lean_bridge.text.header import parse_header
from lean_bridge.workers import native_plan
from lean_bridge.workers.build import CUT_SHORT

_FLAGS = ("-Og", "-DNDEBUG", "-DLEAN_EXPORTING")  # `-O1` takes twice as long to compile.
_POLL_SECONDS = 0.2
_KEPT_SECONDS = 30 * 86_400


class NativeBuildError(MathesisError):
    pass


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:32]


class NativeLibrary:
    """That of one project. `built` has its folders of `.olean` files."""

    def __init__(self, toolchain: Toolchain, built: Sequence[Path]) -> None:
        self._toolchain, self._folders = toolchain, native_plan.c_folders(built)
        self._tactics = native_plan.tactic_files(self._folders)
        self.is_wanted = bool(self._tactics)

    def find(self) -> Path | None:
        """Raises `NativeBuildError` if these very files have failed to build before."""
        if (plan := self._stored_plan()) is None:
            return None
        if (log := self._cache() / f"{plan['library']}.log").exists():
            raise NativeBuildError(
                f"the tactics do not compile; see {log}. Delete it to try again."
            )
        with contextlib.suppress(FileNotFoundError):
            os.utime(library := self._cache() / str(plan["library"]))
            return library
        return None

    def build(self, jobs: int, notify: Notify, poll: Callable[[], None] = lambda: None) -> Path:
        """`poll` may raise, to stop. What is compiled by then is kept for the next try."""
        lock = FileLock(self._cache() / "build.lock")
        while not lock.is_locked:
            poll()
            with contextlib.suppress(Timeout):
                lock.acquire(_POLL_SECONDS)
        try:
            return self.find() or self._build(jobs, notify, poll)
        except OSError as error:
            raise NativeBuildError(f"the tactics could not be compiled: {error}") from error
        finally:
            lock.release()

    def _build(self, jobs: int, notify: Notify, poll: Callable[[], None]) -> Path:
        notify("Compiling the project's tactics. This takes a few minutes, once per Mathlib.")
        plan, cache = self._stored_plan() or self._new_plan(poll), self._cache()
        from multiprocessing.pool import ThreadPool

        library, objects = cache / str(plan["library"]), plan["objects"]

        def compile_one(name: str) -> None:
            self._leanc(cache / name, ["-c", *_FLAGS, objects[name]], poll)

        try:
            with ThreadPool(jobs) as threads:  # Unlike an executor's, they do not hold up exit.
                list(threads.imap_unordered(compile_one, objects))
            self._leanc(library, ["-shared", *objects], poll)
        except _CompilerError as error:
            if sign := CUT_SHORT.search(str(error)):
                raise NativeBuildError(f'the compiler reported "{sign[0]}"') from error
            write_atomically(cache / f"{library.name}.log", str(error).encode())
        for old in cache.iterdir():
            is_large = old.suffix in (".o", system.LIBRARY_SUFFIX)
            if is_large and old.stat().st_mtime < time.time() - _KEPT_SECONDS:
                old.unlink()
        if (found := self.find()) is None:
            library.unlink(missing_ok=True)
            raise NativeBuildError("the project was rebuilt while its tactics were being compiled")
        return found

    def _new_plan(self, poll: Callable[[], None]) -> dict[str, Any]:
        """An object is named by its C, so a new Mathlib costs only the modules that changed."""
        files = native_plan.files_to_compile(self._folders, poll)
        initializers = native_plan.missing_initializers(files)
        if not (stubs := self._cache() / f"{_digest(initializers)}.c").exists():
            write_atomically(stubs, initializers)
        stamp = stamp_of(sources := [*files, stubs])
        objects = {f"{_digest(file.read_bytes())}.o": str(file) for file in sources}
        library = _digest(*map(str.encode, objects)) + system.LIBRARY_SUFFIX
        plan = {"objects": objects, "stamp": stamp, "library": library}
        write_atomically(self._plan_file(), json.dumps(plan).encode())
        return plan

    def _stored_plan(self) -> dict[str, Any] | None:
        with contextlib.suppress(OSError, ValueError):
            plan = dict(json.loads(self._plan_file().read_bytes()))
            return plan if stamp_of(plan["objects"].values()) == plan["stamp"] else None
        return None

    def _leanc(self, made: Path, arguments: list[str], poll: Callable[[], None]) -> None:
        if made.exists():
            return os.utime(made)
        poll()
        draft, politely = made.with_suffix(".tmp"), filter(None, [shutil.which("nice")])
        command = [*politely, str(self._toolchain.program("leanc")), *arguments, "-o", str(draft)]
        environment = self._toolchain.environment()
        result = system.run(command, made.parent, environment, "", lambda _: poll(), _POLL_SECONDS)
        if result.returncode != 0:
            raise _CompilerError(f"{result.stderr}\nIt exited with code {result.returncode}")
        draft.replace(made)
        return None

    def _cache(self) -> Path:
        return cache_directory("tactics", self._toolchain.githash[:12])

    def _plan_file(self) -> Path:
        return self._cache() / f"{_digest(*map(os.fsencode, self._tactics))}.json"


class _CompilerError(Exception):
    pass


def build_now(toolchain: Toolchain, project: Path, notify: Notify) -> Path | None:
    """On all cores. None if the project has no tactics to compile."""
    library = NativeLibrary(toolchain, search_paths(toolchain, project).built)
    return library.build(system.core_count(), notify) if library.is_wanted else None


class NativeLibraries:
    """Gives each set-up its library if that is ready, and otherwise builds it in the background."""

    def __init__(self) -> None:
        self._known: dict[tuple[Toolchain, Path | None, int], Path | None] = {}
        self._closed = threading.Event()

    def of(self, setup: Setup, notify: Notify) -> Path | None:
        key = setup.toolchain, setup.project, setup.build
        if not parse_header(setup.header).modules or _has_its_own(setup):
            return None
        if key not in self._known:
            self._known[key], library = None, NativeLibrary(setup.toolchain, setup.search_path)

            def build() -> None:
                with contextlib.suppress(MathesisError):  # `mathesis doctor` says why.
                    self._known[key] = library.build(1, notify, self._poll)

            with contextlib.suppress(MathesisError):
                if found := library.is_wanted and library.find():
                    self._known[key] = found
                elif library.is_wanted:
                    threading.Thread(target=build, daemon=True).start()
        return self._known[key]

    def close(self) -> None:
        self._closed.set()

    def _poll(self) -> None:
        if self._closed.is_set():
            raise CancelledError


def _has_its_own(setup: Setup) -> bool:
    """A project that precompiles these packages would end up with two copies of each."""
    if '"dynlibs": []' in setup.lake_json and '"plugins": []' in setup.lake_json:
        return False
    report = json.loads(setup.lake_json)
    names = (Path(str(path)).name.lower() for path in (*report["dynlibs"], *report["plugins"]))
    return any(word in name for name in names for word in ("aesop", "batteries", "mathlib", "qq"))
