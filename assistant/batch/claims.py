"""Proofs to verify: a run's, a folder of `NAME.lean`, or a table."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from assistant.batch.entries import DECLARED, NAME_FIELDS, lean_files
from assistant.batch.problems import Problem, with_new_syntax
from assistant.batch.records import read_records
from assistant.batch.stored import PROOFS, StoredRun
from lean_bridge.errors import MathesisError
from lean_bridge.header import parse_header
from lean_bridge.lean_text import aligned, commands, is_command, masked, split_proof
from lean_bridge.pool import Pool
from lean_bridge.source import Source
from lean_bridge.verification import objection_to

_PROOF_FIELDS = AliasChoices("full_code", "formal_proof", "proof", "code")
_EXAMPLE = re.compile(r"(?<![\w.'])example(?![\w.'])")


class _Row(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: str = Field(validation_alias=NAME_FIELDS)
    proof: str | None = Field(validation_alias=_PROOF_FIELDS)


@dataclass(frozen=True)
class Claim:
    name: str
    proof: Path | str


def claims_of(run: StoredRun) -> list[Claim]:
    proved = (name for name, row in run.rows.items() if row.is_proved)
    return [Claim(name, run.path / PROOFS / f"{name}.lean") for name in proved]


def read_claims(path: Path) -> Iterator[Claim]:
    if path.is_dir() or path.suffix.lower() == ".lean":
        files = lean_files(path) if path.is_dir() else [path]
        return (Claim(file.stem, file) for file in files)
    return (Claim(row.name, row.proof) for _, row in read_records(path, _Row, "proof") if row.proof)


def objection(
    claim: Claim, problem: Problem | None, pool: Pool, seconds: float, memory_cap: int
) -> str | None:
    if problem is None:
        return "no problem has this name"
    try:
        is_file = isinstance(claim.proof, Path)
        given = Source.read(Path(claim.proof)) if is_file else Source(str(claim.proof), claim.name)
        claimed, stated = as_files(given, problem)
    except MathesisError as error:
        return str(error)
    with pool.open(stated) as document:
        return objection_to(claimed, document, seconds, memory_cap)


def as_files(proof: Source, problem: Problem) -> tuple[Source, Source]:
    """The claim and the problem, ready to be judged."""
    text = _whole_file(with_new_syntax(proof.text) if problem.updated else proof.text, problem)
    claimed = Source(_with_example_named(text, problem), proof.name)
    return claimed, Source(_with_example_named(problem.text, problem), f"{problem.name}.lean")


def _whole_file(text: str, problem: Problem) -> str:
    """A theorem alone gets what the problem declares before it, and a proof the statement too."""
    stated = commands(problem.text)
    last = max((i for i, command in enumerate(stated) if command.name is not None), default=-1)
    above = [command.text for command in stated[:last]]
    if not is_command(text):
        proof = textwrap.indent(aligned(text), "  ")
        opening = ":=" if re.match(r"\s*by\b", masked(text)) else ":= by"
        return f"{''.join(above)}{split_proof(stated[last].text)[0]}{opening}\n{proof}\n"
    repeats = any(is_command(part) and part.strip() in text for part in above)
    redefines = _defined("".join(above)) & _defined(text)
    return text if parse_header(text).lines or repeats or redefines else f"{''.join(above)}\n{text}"


def _defined(text: str) -> set[str]:
    return set(DECLARED.findall(masked(text)))


def _with_example_named(text: str, problem: Problem) -> str:
    """An `example` leaves nothing behind to judge."""
    found = list(_EXAMPLE.finditer(masked(text)))
    if not found or not _EXAMPLE.search(masked(problem.text)):
        return text
    return f"{text[: found[-1].start()]}theorem «example»{text[found[-1].end() :]}"
