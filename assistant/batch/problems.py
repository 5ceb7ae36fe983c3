"""A problem: a Lean file of its own, with a hole where the proof goes."""

import hashlib
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from assistant.batch.entries import Entry, read_entries
from lean_bridge.errors import MathesisError
from lean_bridge.projects.toolchain import Notify
from lean_bridge.text.commands import Command, commands, split_proof
from lean_bridge.text.header import parse_header
from lean_bridge.text.lexer import has_hole, masked, mentions
from lean_bridge.text.source import Source

OLD_SYNTAX_ADVICE = "`∑ x in s` is old syntax; --update-syntax rewrites it as `∑ x ∈ s`"

_OLD_BINDER = re.compile(r"[∑∏](?:\([^()]*\)|[^,∈(∑∏]){1,200}?(?<![\w'.])(in)(?![\w'])")
_FAMILY = re.compile(r"[a-z]+_[a-z]+(?=_\d+$)|[A-Z]?[a-z]+|[A-Z]+")


@dataclass(frozen=True, slots=True)
class Problem:
    name: str
    text: str
    category: str = ""
    updated: bool = False  # whether its old syntax was rewritten


def read_problems(
    path: Path,
    imports: Path | None = None,
    split: str | None = None,
    update_syntax: bool = False,
    notify: Notify = lambda _: None,
) -> list[Problem]:
    import_lines = None if imports is None else _read_imports(imports)
    entries = read_entries(path, split, notify)
    problems = []
    firsts: dict[str, Entry] = {}
    for entry in entries:
        _check(entry, firsts.setdefault(entry.name, entry))
        place = f"{entry.place.prefix}: the problem's text"
        given = Source(_lean_text(entry, import_lines), place).text
        text = with_new_syntax(given) if update_syntax else given
        category = entry.category or category_of(entry.name)
        problems.append(Problem(entry.name, text, category, text != given))
    if count := sum(entry.had_proof for entry in entries):
        notify(f"The proofs that {count} of the problems came with are set aside")
    if count := sum(problem.updated for problem in problems):
        notify(f"`∑ x in s` is rewritten as `∑ x ∈ s` in {count} of the problems")
    if count := sum(has_old_syntax(problem.text) for problem in problems):
        notify(f"warning: in {count} of the problems, {OLD_SYNTAX_ADVICE}")
    return problems


def digest(problems: Sequence[Problem]) -> str:
    hasher = hashlib.sha256()
    for problem in sorted(problems, key=lambda problem: problem.name):
        hasher.update(f"{problem.name}\0{problem.text}\0".encode())
    return hasher.hexdigest()


def around_theorem(problem: Problem) -> tuple[str, str, str, str]:
    """What is above the problem's theorem, its statement, its proof, and what is below it.

    It is the last one that has a hole, uses a theorem that has, or bears the problem's name.
    """
    parts = commands(problem.text)
    unfinished = [part.name for part in parts if part.name and has_hole(part.text)]

    def is_asked(part: Command) -> bool:
        uses_one = part.name is not None and any(mentions(part.text, n) for n in unfinished)
        return has_hole(part.text) or uses_one or part.name == problem.name

    at = max(range(len(parts)), key=lambda i: (is_asked(parts[i]), parts[i].name is not None, i))
    texts = [part.text for part in parts]
    return "".join(texts[:at]), *split_proof(texts[at]), "".join(texts[at + 1 :])


def category_of(name: str) -> str:
    """`mathd_algebra` for `mathd_algebra_10`, and `amc` for `amc12a_2019_p21`."""
    family = _FAMILY.match(name)
    return family[0] if family else "other"


def has_old_syntax(text: str) -> bool:
    return with_new_syntax(text) != text


def with_new_syntax(text: str) -> str:
    for binder in reversed(list(_OLD_BINDER.finditer(masked(text)))):
        text = f"{text[: binder.start(1)]}∈{text[binder.end(1) :]}"
    return text


def _read_imports(path: Path) -> str:
    source = Source.read(path)
    rest = source.text[source.header.body_start :]
    if parse_header(rest + "\nprelude").lines != ("prelude",):  # Only comments may follow.
        raise MathesisError(f"{path} must hold nothing but `import` lines and comments")
    return source.header.text


def _check(entry: Entry, first_of_its_name: Entry) -> None:
    place, name = entry.place.prefix, entry.name
    if not name.strip() or any(unicodedata.category(c) in ("Cc", "Cs") for c in name):
        raise MathesisError(f"{place}: the name {name!r} is blank or has a control character")
    if not entry.statement.strip():
        raise MathesisError(f"{place}: malformed problem: formal_statement is empty")
    if first_of_its_name is not entry:
        raise MathesisError(f"{place}: the name {name!r} is also {first_of_its_name.place.phrase}")


def _lean_text(entry: Entry, import_lines: str | None) -> str:
    text = "\n\n".join([entry.header.rstrip(), _with_hole(entry.statement)])
    header = parse_header(text)
    imports = header.text if import_lines is None else import_lines
    # Otherwise a misspelt name would become a variable, and the statement another one.
    parts = [imports.strip(), "set_option autoImplicit false", text[header.body_start :].strip()]
    return "\n\n".join(filter(None, parts)) + "\n"


def _with_hole(statement: str) -> str:
    statement = statement.rstrip()
    code, parts = masked(statement).rstrip(), commands(statement)
    if has_hole(statement if parts[-1].name is None else parts[-1].text):
        return statement
    if re.search(r"\bby$", code):
        return statement + "\n  sorry"
    space = "\n  " if "--" in statement else " "
    return statement + space + ("by" if code.endswith(":=") else ":= by") + "\n  sorry"
