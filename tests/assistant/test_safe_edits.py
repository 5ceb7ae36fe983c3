"""No offered edit loses the user's work. `‸` marks the cursor, and `➤` the next open goal."""

import itertools
import random
import re
from dataclasses import dataclass, field

import pytest

from assistant import Prover
from lean_bridge.text.source import Source

BOTH = "theorem both (p q : Prop) (hp : p) (hq : q) (h : p ∨ p) : p ∧ q := by\n  "


@pytest.fixture(scope="module")
def editor():
    with Prover(search="puct", srk="off", model="none") as prover:
        yield prover


@pytest.fixture
def advise(editor, draft_name):
    def at_cursor(marked):
        marked = marked.replace("➤", "")
        source = Source(marked.replace("‸", ""), draft_name)
        return source, editor.suggest(source, marked.index("‸"))

    return at_cursor


@pytest.fixture
def errors_in(editor, draft_name):
    def errors(text):
        with editor.pool.open(Source(text, draft_name)) as document:
            return [error for command in document.commands() for error in command.errors]

    return errors


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        (
            "constructor‸\n  -- a\n  · exact ke -- b\n  /- c -/\n  · have k := hq\n    exact ke",
            "constructor\n  -- a\n  · ✓ -- b\n  /- c -/\n  · have k := hq\n    exact ke",
        ),
        (
            "have k := hp‸\n  -- a\n  have l := hq -- b\n  exact /- c -/ ke",
            "have k := hp\n  -- a\n  -- b\n  /- c -/\n  ✓",
        ),
        ("constructor\n  · exact /- a -/ ke‸", "constructor\n  · /- a -/\n    ✓"),
        ("constructor‸ /- a\n  b -/\n  · skip", "constructor /- a\n  b -/\n  · ✓"),
        ("constructor‸\n  · exact hq", "constructor\n  · ✓\n  · exact hq"),
        ("constructor‸\n  · exact hq\n  exa", "constructor\n  · ✓\n  · exact hq\n  exa"),
        ("constructor‸\n  skip\n  sorry\n  exact ke", "constructor\n  · ✓\n  exact ke"),
        ("constructor‸\n  · exact (hp\n  · exact hq", "constructor\n  · ✓\n  · exact hq"),
        ("constructor‸\n  · exa\n    skip\n  · exact hq", "constructor\n  · ✓\n  · exact hq"),
        ("constructor‸\n  · exact ke\n  · exa", "constructor\n  · ✓\n  · exa"),
        ("constructor\n  · exact ke‸\n  · exa", "constructor\n  · ✓\n  · exa"),
        ("constructor‸\n  case right => exact hq", "constructor\n  · ✓\n  case right => exact hq"),
        ("constructor\n  rw [ke]; exact hq‸", "constructor\n  ✓; exact hq"),
        ("constructor\n  all_goals sim‸", "constructor\n  all_goals ✓"),
        (
            "cases h with | inl a => exact ke‸ | inr b => exact ⟨b, hq⟩",
            "cases h with | inl a => ✓ | inr b => exact ⟨b, hq⟩",
        ),
    ],
)
@pytest.mark.usefixtures("both_drivers")
def test_a_proof_replaces_only_its_own_goals_steps(advise, marked, expected):
    source, advice = advise(BOTH + marked)
    proof = advice.suggestions[0]
    assert (proof.kind, re.search("--|/-", proof.replaces)) == ("proof", None)
    assert source.edited([proof.edit]) == BOTH + expected.replace("✓", proof.text.lstrip("· "))


@pytest.mark.parametrize(
    "marked",
    [
        "constructor‸\n  rw [ke]\n  exact ke\n  exact hq",
        "constructor‸\n  case right => exact ke\n  case left => exact hp",
        "(skip\n   skip‸\n   skip)\n  exact ⟨hp, hq⟩",
    ],
)
@pytest.mark.usefixtures("both_drivers")
def test_steps_that_may_be_another_goals_are_not_replaced(advise, marked):
    advice = advise(BOTH + marked)[1]
    assert (advice.status, "put a `sorry`" in advice.message) == ("unproved", True)
    assert not any(suggestion.replaces for suggestion in advice.suggestions)


def test_a_step_that_splits_a_goal_keeps_the_other_branches_on_theirs(advise, errors_in):
    source, advice = advise(BOTH + "constructor‸\n  · skip\n    sorry\n  · exact hq")
    splitting = [step for step in advice.suggestions if len(step.goals) > 1]
    assert splitting
    assert [errors_in(source.edited([step.edit])) for step in splitting] == [[]] * len(splitting)


@pytest.mark.parametrize(
    "marked",
    [
        "exact ⟨hp, hq⟩‸\n",
        "‸grind\n\nexample : True := ➤sorry",
        "constructor‸\n  -- a\n  · exact hp -- b\n  · have key := hq\n    exact ➤ke",
        "constructor\n  · exact hp‸\n  · exact hq",
        "constructor\n  · exact hp‸\n  · ➤sorry",
        "constructor\n  · ➤sorry\n  · exact hq‸\nexample : True := sorry",
        "constructor\n  · exact hp‸\n  · skip\n    have k := hp➤\n",
        "constructor\n  · exact hp‸\n  · ➤sim",
        "constructor‸\n  skip\n  exact hp\n  exact ➤ke",
        "constructor‸\n  case right => exact hq\n  case left => exact hp",
        "have k : p := by\n    skip➤\n  exact ⟨k, hq⟩‸",
        "cases h with\n  | inl a => exact ⟨a, hq⟩‸\n  | inr b => exact ➤ke",
    ],
)
@pytest.mark.usefixtures("both_drivers")
def test_a_closed_goal_gets_no_edit_but_the_way_to_the_next(advise, marked):
    source, advice = advise(BOTH + marked)
    assert (advice.status, advice.suggestions) == ("closed", ())
    if "➤" not in marked:
        assert advice.next is None
    else:
        assert source.position(advice.next)[0] == (BOTH + marked).partition("➤")[0].count("\n") + 1
        there = advise(f"{source.text[: advice.next]}‸{source.text[advice.next :]}")[1]
        assert there.status == "proved"


@pytest.mark.parametrize("steps", [0, 2])
@pytest.mark.parametrize(
    "proof",
    [
        "by\n  ‸sorry\n",
        "‸sorry\n",
        "⟨by ‸sorry, sorry⟩\n",
        "⟨‸sorry,\n  sorry⟩\n",
        "by\n  cases h with\n  | inl a => ‸sorry\n  | inr b => sorry -- b\n",
        "by\n  have k : q := by ‸sorry\n  constructor\n  sorry\n  sorry\n",
    ],
)
def test_following_the_advice_comes_to_an_end(advise, errors_in, proof, steps):
    """As in the panel: the cursor goes to the edit's first `sorry`, or else to its end."""
    marked = BOTH.replace("by\n  ", proof)
    for turn in range(16):
        source, advice = advise(marked)
        text, cursor = source.text, advice.next
        if advice.status not in ("closed", "no_goal"):
            assert advice.status == "proved", marked
            edit = advice.suggestions[turn < steps and len(advice.suggestions) > 1].edit
            assert "sorry" in text, marked
            text = source.edited([edit])
            cursor = edit.start + len(edit.text.partition("sorry")[0])
        if cursor is None:
            break
        marked = f"{text[:cursor]}‸{text[cursor:]}"
    assert (advice.status, "sorry" in text, errors_in(text)) == ("closed", False, []), marked


@pytest.mark.parametrize("marked", ["sorry\n  ‸", "refine ⟨?_, ?_⟩ <;>‸\n    sorry"])
@pytest.mark.usefixtures("both_drivers")
def test_an_admitted_goal_is_not_called_closed(advise, marked):
    assert advise(BOTH + marked)[1].status != "closed"


@dataclass
class Goal:
    """A generated goal, `q₁ ∧ q₂ ∧ …` over atoms of its own, with the lines of its steps."""

    target: str
    lines: list[str]
    parts: list["Goal"] = field(default_factory=list)

    def all(self):
        return [self, *(goal for part in self.parts for goal in part.all())]


def generate(rng, numbers, depth):
    """Each step has a number of its own, so that it can be found in an edited text."""

    def line(step):
        number = next(numbers)
        above = rng.choice([[], [], [f"-- c{number}"], [f"/- c{number}", "-/"], [""]])
        return [*above, step + rng.choice(["", "", f" -- d{number}"])]

    number = next(numbers)
    own = line(f"have s{number} /- e{number} -/ := h 0") if rng.random() < 0.4 else []
    if depth == 0 or rng.random() < 0.15:
        ends = ["exact h {}", "exact h {}", "exact wrong{}", "rw [wrong{}]", "exact (sorry : q {})"]
        ends += ["have s{} := h 1", "exa{}", "exact (h {}"][: rng.choice([1, 1, 3])]
        return Goal(f"q {number}", own + line(rng.choice(ends).format(number)))
    parts = [generate(rng, numbers, depth - 1) for _ in range(2)]
    own += line(f"refine ⟨?l{number}, ?r{number}⟩")
    style = rng.choice(["bullet", "bullet", "flat", "case", "reversed"])
    branches = list(zip("lr", parts, strict=True))[:: -1 if style == "reversed" else 1]
    for side, part in branches:
        first = next(i for i, text in enumerate(part.lines) if re.match("[a-z]", text))
        if style == "bullet":
            steps = [f"{'  ' if i else '· '}{text}" for i, text in enumerate(part.lines[first:])]
            own += [*part.lines[:first], *steps]
        elif style == "flat" and not part.parts and "have" not in part.lines[-1]:
            own += part.lines
        else:
            own += [f"case {side}{number} =>", *(f"  {text}" for text in part.lines)]
    return Goal(" ∧ ".join(f"({part.target})" for part in parts), own, parts)


def steps_in(text):
    return re.findall(r"(?:have s|exact h |wrong|sorry : q |exa|\(h |refine ⟨\?l)\d+", text)


@pytest.mark.parametrize("seed", range(8))
def test_no_edit_removes_a_comment_or_another_goals_step(advise, errors_in, seed):
    rng = random.Random(seed)
    root = generate(rng, itertools.count(100), 2)
    lines = [f"  {line}".rstrip() for line in root.lines]
    statement = f"example (q : Nat → Prop) (h : ∀ n, q n) : {root.target} := by"
    text = "\n".join([statement, *lines, ""])
    places = [found.end() for found in re.finditer(r"(?m)$|^ +", text)]
    for cursor in rng.sample(places, 4):
        marked = f"{text[:cursor]}‸{text[cursor:]}"
        source, advice = advise(marked)
        atoms = re.findall(r"q \d+", (advice.goal or "").partition("⊢")[2])
        goals = [goal for goal in root.all() if re.findall(r"q \d+", goal.target) == atoms]
        own = set(steps_in("\n".join(goals[0].lines))) if goals else set()
        others = [step for step in steps_in(text) if step not in own]
        for suggestion in advice.suggestions:
            edited = source.edited([suggestion.edit])
            comments = [re.findall(r"(?:--|/-) [cde]\d+|-/", each) for each in (text, edited)]
            assert comments[0] == comments[1], marked
            assert [step for step in steps_in(edited) if step in others] == others, marked
        for proof in (found for found in advice.suggestions if found.kind == "proof"):
            before, after = (
                unproved_atoms(errors_in(t)) for t in (text, source.edited([proof.edit]))
            )
            assert not (after - before) & working_atoms(text, own), marked


def unproved_atoms(errors):
    left = (error.message for error in errors if error.message.startswith("unsolved goals"))
    return {atom for message in left for atom in re.findall(r"⊢ q (\d+)$", message, re.M)}


def working_atoms(text, own):
    return {step.split()[-1] for step in re.findall(r"exact h \d+", text) if step not in own}
