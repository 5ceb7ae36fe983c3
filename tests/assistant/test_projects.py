"""Lake projects, reached through a shim that behaves as elan's does."""

import pytest

from assistant import MathesisError, Prover, Status

LAKEFILE = """name = "garden"
defaultTargets = ["Garden"]
[leanOptions]
autoImplicit = false
[[lean_lib]]
name = "Garden"
globs = ["Garden.+"]
"""
PLANTS = """module
public section
opaque Grows : Nat → Prop
opaque Blooms : Nat → Prop
def height (n : Nat) : Nat := n + n
theorem height_even (n : Nat) : 2 ∣ height n := by unfold height; omega
private theorem secret (n : Nat) : n ≤ height n := by unfold height; omega
theorem wishful (n : Nat) : Grows n := sorry
"""
SHIM = """#!/bin/sh
grep -qs garden-toolchain lean-toolchain || {{ echo "no default toolchain" >&2; exit 1; }}
exec "{real}" "$@"
"""


@pytest.fixture
def unbuilt(tmp_path):
    project = tmp_path / "my garden $(é)"
    (project / "Garden").mkdir(parents=True)
    (project / "lakefile.toml").write_text(LAKEFILE)
    (project / "lean-toolchain").write_text("garden-toolchain\n")
    (project / "Garden" / "Plants.lean").write_text(PLANTS)
    return project


@pytest.fixture
def garden(unbuilt, build, toolchain, tmp_path, monkeypatch):
    build(unbuilt)
    shims = tmp_path / "elan" / "bin"
    shims.mkdir(parents=True)
    for name in ("lean", "lake"):
        (shims / name).write_text(SHIM.format(real=toolchain.program(name)))
        (shims / name).chmod(0o755)
    monkeypatch.setenv("ELAN_HOME", str(shims.parent))
    return unbuilt


def prove(project, text, timeout=10):
    file = project / "Garden" / "Work.lean"
    file.write_text(text)
    with Prover(timeout=timeout) as prover:
        return prover.prove_file(file).results


def test_the_project_gives_the_toolchain_the_options_and_the_lemmas(garden):
    text = """import Garden.Plants
attribute [local irreducible] height
example (n : Nat) : 2 ∣ height n ∧ 2 ∣ height (n + 1) := sorry
example : mispelt = 1 := sorry
"""
    good, misspelt = prove(garden, text)
    assert good.status is Status.PROVED
    assert misspelt.status is Status.ERROR and "mispelt" in misspelt.message


def test_a_module_file_sees_theorems_as_theorems_and_nothing_private(garden):
    text = """module
import Garden.Plants
theorem even (n : Nat) : 2 ∣ height n := by sorry
theorem hidden (n : Nat) : n ≤ height n := by sorry
theorem wish : Grows 3 := by sorry
"""
    even, hidden, wish = prove(garden, text, timeout=3)
    assert (even.status, even.name) == (Status.PROVED, "even")
    assert "height_even" in even.proof
    assert hidden.status is Status.UNPROVED
    assert (wish.status, wish.assumptions) == (Status.CONDITIONAL, ("wishful",))


def test_a_rebuilt_module_is_indexed_again_and_no_other(garden, build):
    text = "import Garden.Plants\nexample : Blooms 1 ∨ Blooms 2 := sorry\n"
    assert prove(garden, text, timeout=2)[0].status is Status.UNPROVED
    with (garden / "Garden" / "Plants.lean").open("a") as plants:
        plants.write("theorem blooming (n : Nat) (h : 1 < n) : Blooms n := sorry\n")
    build(garden)
    notices = []
    with Prover(garden, timeout=4, notify=notices.append) as prover:
        (result,) = prover.prove_text(text).results
    assert result.assumptions == ("blooming",)
    assert sum(notice.startswith("Indexing lemmas") for notice in notices) == 1


def test_an_unbuilt_project_is_refused_and_left_alone(unbuilt):
    with pytest.raises(MathesisError, match="is not built"):
        prove(unbuilt, "import Garden.Plants\nexample : True := sorry\n")
    assert not (unbuilt / ".lake").exists()


def test_a_stale_import_is_named_and_not_rebuilt(garden):
    olean = garden / ".lake/build/lib/lean/Garden/Plants.olean"
    built = olean.read_bytes()
    (garden / "Garden" / "Plants.lean").write_text(PLANTS + "def extra := 1\n")
    with pytest.raises(MathesisError, match=r"not built.*Garden\.Plants"):
        prove(garden, "import Garden.Plants\nexample : True := sorry\n")
    assert olean.read_bytes() == built


@pytest.mark.parametrize("module", ["Garden.Weeds", "Orchard"])
def test_an_unknown_import_is_named(garden, module):
    with pytest.raises(MathesisError, match=module):
        prove(garden, f"import {module}\nexample : True := sorry\n")
