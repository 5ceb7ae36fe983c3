"""Real Lean elaborates `Compat.lean` with some of its own names taken away, and others added.

A stand-in has the signature that another release documents. It is declared in our namespace,
where it hides Lean's constant of the same name.
"""

import re
import subprocess
from pathlib import Path

import pytest

COMPAT = Path(__file__).parents[2] / "lake-workspace" / "Mathesis" / "Compat.lean"

OLDEST = """
abbrev String.Pos := _root_.String.Pos.Raw
def String.extract : String → String.Pos → String.Pos → String := _root_.String.Pos.Raw.extract
def String.next : String → String.Pos → String.Pos := _root_.String.Pos.Raw.next
def Command.elabCommandTopLevel (stx : Syntax) : Command.CommandElabM Unit :=
  Lean.Elab.Command.elabCommandTopLevel stx #[]
structure Meta.Tactic.TryThis.TryThisInfo where
  suggestionTexts : Array (String × Option String)
  deriving TypeName
def collectAxioms (name : Name) : CoreM (Array Name) := pure #[name]
structure PremiseSelection.Suggestion where
  name : Name
  score : Float
structure PremiseSelection.Config where
  maxSuggestions : Option Nat
  filter : Name → MetaM Bool
abbrev PremiseSelection.Selector :=
  MVarId → PremiseSelection.Config → MetaM (Array PremiseSelection.Suggestion)
"""
NEWEST = """
def Kernel.Environment.replay (_ : Std.HashMap Name ConstantInfo) (env : Kernel.Environment) :
    IO Kernel.Environment := pure env
"""


@pytest.fixture
def elaborate(toolchain, tmp_path):
    if not toolchain.version().startswith("4.33."):
        pytest.skip("the stand-ins are written in terms of Lean 4.33")

    def run(gone, stand_ins, questions):
        text = re.sub(r"(?m)^(module$|public )", "", COMPAT.read_text(encoding="utf-8"))
        for name in gone:
            assert name in text
            text = text.replace(name, name + "_gone")
        opening = "namespace Mathesis.Compat\n"
        text = text.replace(opening, f"namespace Mathesis\n{stand_ins}\nend Mathesis\n{opening}")
        path = tmp_path / "Compat.lean"
        path.write_text(f"{text}\nopen Mathesis.Compat\n{questions}\n", encoding="utf-8")
        command = [toolchain.program("lean"), "-Dbackward.do.legacy=true", "-Dlinter.all=false"]
        return subprocess.run([*command, path], capture_output=True, encoding="utf-8")

    return run


def test_the_oldest_release_gets_alternatives_that_work(elaborate):
    gone = ["String.Pos.Raw", "forceExit", "setModulePackage", "hasData", "LibrarySuggestions"]
    questions = """
#guard slice "αβγ" 2 4 == "β" && nextChar "αβγ" 2 == 4
#guard suggestedTexts ⟨#[("rfl", none), ("omega", none)]⟩ == #["rfl", "omega"]
theorem usersLemma : True := trivial
#eval #[``Nat.add_comm, ``usersLemma, ``sorryAx].flatMapM axiomsBehind
#print exitNow
def chosen (most : Option Nat) : MetaM (Array Name) := do
  let select := selectorOf fun _ => pure #[(`a, 0.9), (`b, 0.5), (`c, 0.1)]
  return (← select default ⟨most, fun name => pure (name != `a)⟩).map (·.name)
#eval [none, some 1].mapM chosen
"""
    result = elaborate(gone, OLDEST, questions)
    assert result.returncode == 0, result.stdout
    assert "#[`usersLemma, `sorryAx]" in result.stdout
    assert "IO.Process.exit 0" in result.stdout
    assert "[#[`b, `c], #[`b]]" in result.stdout


def test_a_later_release_gets_its_own_call_and_may_lack_the_savings(elaborate):
    gone = ["lintersRef", "libSearchFindDecls", "cache.synthInstance"]
    result = elaborate(gone, NEWEST, "#print Mathesis.Compat.replay")
    assert result.returncode == 0, result.stdout
    assert "Mathesis.Kernel.Environment.replay constants" in result.stdout


def test_the_build_fails_if_no_alternative_elaborates(elaborate):
    result = elaborate(["Environment.replay"], "", "")
    assert result.returncode == 1 and "replay_gone" in result.stdout
