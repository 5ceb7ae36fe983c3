"""A project's tactics, compiled into a library of ours. A toy package stands where Aesop would."""

import time

import pytest

from assistant import Prover
from lean_bridge.projects.project import search_paths
from lean_bridge.protocol import Attempt
from lean_bridge.text.source import Edit, Source
from lean_bridge.workers import native
from lean_bridge.workers.pool import Pool
from lean_bridge.workers.state import Progress
from tests.lean_bridge.test_recovery import first_hole

FILES = {
    "lakefile.toml": """name = "toy"
defaultTargets = ["Aesop"]
[[lean_lib]]
name = "Aesop"
[[lean_lib]]
name = "Shared"
[[lean_lib]]
name = "Theory"
""",
    "Shared.lean": """module
public initialize calls : IO.Ref Nat ← IO.mkRef 0
""",
    "Theory.lean": """module
public meta initialize marks : IO.Ref Nat ← IO.mkRef 7
public theorem toy : 1 = 1 := rfl
""",
    # The interpreter cannot run inline C, so `compiled` works only from the library.
    "Aesop.lean": """module
public meta import Lean.Elab.Tactic.Basic
public meta import Shared
public import Theory
@[extern c inline "#1", never_extract] meta def inC (n : UInt64) : UInt64 := n
elab "compiled" : tactic => do calls.modify (· + (inC (← IO.monoMsNow).toUInt64).toNat)
elab "burn" : tactic => do IO.addHeartbeats 400000
""",
}
GOAL = "example : True := by sorry\n"


@pytest.fixture(scope="module")
def project(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("a toy")
    for name, text in FILES.items():
        (folder / name).write_text(text, encoding="utf-8")
    build(folder)
    return folder


@pytest.fixture
def library(project, toolchain, tmp_path, monkeypatch):
    monkeypatch.setattr(native, "cache_directory", lambda *_: tmp_path)
    return native.NativeLibrary(toolchain, search_paths(toolchain, project).built)


@pytest.fixture
def native_pool(project, library):
    pool = Pool(project, native=True)
    yield pool
    pool.close()


def is_compiled(pool, header="import Aesop\n", name="Test.lean"):
    with pool.open(Source(header + GOAL, name)) as document:
        goal = first_hole(document).states[0]
        assert goal.run(Attempt(tactic="trivial")).states == ()
        return isinstance(goal.run(Attempt(tactic="compiled")), Progress)


def snapshot(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


def test_the_library_is_built_in_the_background_and_then_used(native_pool, library, project):
    before, deadline = snapshot(project), time.monotonic() + 120
    assert not is_compiled(native_pool)
    while not is_compiled(native_pool):
        assert time.monotonic() < deadline
        time.sleep(0.3)
    assert is_compiled(native_pool, "module\nimport Aesop\n")
    assert snapshot(project) == before


def test_it_has_what_the_tactics_call_and_not_all_that_they_import(library, tmp_path):
    content = library.build(2, print).read_bytes()
    assert b"calls" in content and b"marks" not in content


def test_a_library_that_does_not_load_is_done_without(native_pool, library):
    library.build(2, print).write_bytes(b"no library")
    processes = set()
    for name in ("One.lean", "Other.lean"):
        with native_pool.open(Source(f"import Aesop\n{GOAL}", name)) as document:
            assert first_hole(document).states[0].run(Attempt(tactic="trivial")).states == ()
            processes.add(document.worker.pid)
    assert len(processes) == 1


def test_c_that_does_not_compile_is_tried_once_and_done_without(native_pool, library, project):
    file = project / ".lake" / "build" / "ir" / "Shared.c"
    good, said = file.read_bytes(), []
    file.write_bytes(good + b"\nno C\n")
    try:
        for _ in range(2):
            with pytest.raises(native.NativeBuildError, match="do not compile"):
                library.build(2, said.append)
        assert len(said) == 1
        assert not is_compiled(native_pool)
    finally:
        file.write_bytes(good)
    assert library.build(2, print).exists()


def test_a_proof_near_its_heartbeat_limit_is_checked_as_the_users_lean_would(native_pool, library):
    library.build(2, print)
    text = f"import Aesop\nset_option maxHeartbeats 1000 in\n{GOAL}"
    with native_pool.open(Source(text, "Test.lean")) as document:
        hole = first_hole(document)

        def objection(proof):
            return document.check([Edit(hole.start, hole.stop, proof)])[0].objection

        assert objection("compiled; trivial") is None
        assert objection("burn; compiled; trivial") is not None
        assert objection("burn; trivial") is None
    assert is_compiled(native_pool, name="Other.lean")


def test_counted_steps_do_without_it(project, library):
    library.build(2, print)
    with Prover(project) as timed, Prover(project, steps=10) as counted:
        assert (is_compiled(timed.pool), is_compiled(counted.pool)) == (True, False)
