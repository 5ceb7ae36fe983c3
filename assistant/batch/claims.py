"""Proofs to verify: a run's, a folder of `NAME.lean`, or a table."""

import re
import textwrap
from collections.abc import Collection
from pathlib import Path

from pydantic import AliasChoices, Field

from assistant.batch.entries import NamedRow, lean_files
from assistant.batch.examples import with_examples_named
from assistant.batch.file_names import derived_stem, names_by_stem
from assistant.batch.problems import Problem, around_theorem, with_new_syntax
from assistant.batch.records import read_records
from assistant.prover.prover import Prover
from lean_bridge.errors import MathesisError
from lean_bridge.text.commands import aligned, commands, is_command, split_proof
from lean_bridge.text.header import parse_header
from lean_bridge.text.lexer import has_hole, masked
from lean_bridge.text.source import Source

AUDIT_SECONDS = 300.0

_PROOF_FIELDS = AliasChoices("full_code", "formal_proof", "proof", "code")
_LOCAL_LEMMAS = re.compile(r"\b(?:where|let\s+rec)\b")


class _Row(NamedRow):
    proof: str | None = Field(validation_alias=_PROOF_FIELDS)


def read_claims(path: Path, names: Collection[str]) -> list[tuple[str, Path | str]]:
    """Each proof, as a file or a text, with the one among `names` that it is for."""
    if path.is_dir() or path.suffix.lower() == ".lean":
        files = lean_files(path) if path.is_dir() else [path]
        owners = names_by_stem((file.stem for file in files), names)
        return [(owners[file.stem], file) for file in files]
    return [(row.name, row.proof) for _, row in read_records(path, _Row, "proof") if row.proof]


def objection(proof: Path | str, problem: Problem, prover: Prover) -> str | None:
    try:
        given = Source.read(proof) if isinstance(proof, Path) else Source(proof, problem.name)
        claimed, stated = as_files(given, problem)
    except MathesisError as error:
        return str(error)
    return prover.verify(claimed, stated)


def as_files(proof: Source, problem: Problem) -> tuple[Source, Source]:
    """The claim and the problem, ready to be judged."""
    text = _whole_file(with_new_syntax(proof.text) if problem.updated else proof.text, problem)
    claimed, stated = with_examples_named(text, _with_theorem_open(problem))
    return Source(claimed, proof.name), Source(stated, f"{derived_stem(problem.name)}.lean")


def _with_theorem_open(problem: Problem) -> str:
    """What has a hole is judged: so the theorem needs one, and lemmas within its proof must go."""
    above, statement, proof, below = around_theorem(problem)
    has_lemmas = commands(statement)[-1].name and _LOCAL_LEMMAS.search(masked(proof))
    is_ready = not proof or (has_hole(statement + proof) and not has_lemmas)
    return problem.text if is_ready else f"{above}{statement}:= sorry\n{below}"


def _whole_file(text: str, problem: Problem) -> str:
    """A theorem alone gets what the problem declares before it, and a proof the statement too."""
    stated = commands(problem.text)
    last = max((i for i, command in enumerate(stated) if command.name is not None), default=-1)
    above = [command.text for command in stated[:last]]
    if not is_command(text):
        proof = textwrap.indent(aligned(text), "  ")
        opening = ":=" if re.match(r"\s*by\b", masked(text)) else ":= by"
        return f"{''.join(above)}{split_proof(stated[last].text)[0]}{opening}\n{proof}\n"
    is_whole = parse_header(text).lines or _restates(text, "".join(above))
    return text if is_whole else f"{''.join(above)}\n{text}"


def _restates(text: str, above: str) -> bool:
    """Whether the text has its own copy of what is above the theorem."""
    declarations = (command.text for command in commands(above) if is_command(command.text))
    openings = (split_proof(part)[0] + ":=" if has_hole(part) else part for part in declarations)
    return (
        text.lstrip().startswith(above.strip())
        or any(opening.strip() in text for opening in openings)
        or bool(_defined(above) & _defined(text))
    )


def _defined(text: str) -> set[str]:
    return {name for command in commands(text) for _, name in command.declared}
