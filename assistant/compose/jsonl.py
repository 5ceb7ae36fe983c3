"""A corpus as JSON lines, with a paper on each. `docs/compose.md` gives the fields."""

import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, StringConstraints, ValidationError

from assistant.compose.corpus import KINDS, Citation, Corpus, Paper, Result, read_file, relevance
from lean_bridge.errors import MathesisError
from lean_bridge.projects.toolchain import Notify

_DATE = re.compile(r"(\d{4})(?:-(0[1-9]|1[0-2])(?:-(0[1-9]|[12]\d|3[01])(?:[T ]\d\d:\S*)?)?)?")


def _time(date: Any) -> int:
    if not (found := _DATE.fullmatch(str(date).strip())):
        raise ValueError(f"write {date!r} as YYYY, YYYY-MM or YYYY-MM-DD")
    return int("".join(found.groups("00")))


def _kind(kind: Any) -> str:
    if (word := str(kind).strip().casefold()) not in KINDS:
        raise ValueError(f"{kind!r} is not one of {', '.join(KINDS)}")
    return word


def _citation(entry: Any) -> Any:
    return {"paper": entry} if isinstance(entry, str) else entry


_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_Time = Annotated[int, BeforeValidator(_time)]


class _Citation(BaseModel):
    paper: _Text
    section: str | None = None
    context: str | None = None


class _Theorem(BaseModel):
    id: _Text
    statement: _Text
    kind: Annotated[str, BeforeValidator(_kind)] = KINDS[0]
    main: bool | None = None
    date: _Time | None = None
    uses: list[_Text] | None = None


class _Paper(BaseModel):
    id: _Text
    title: _Text
    date: _Time
    abstract: str | None = None
    domain: str | None = None
    citations: list[Annotated[_Citation, BeforeValidator(_citation)]] | None = None
    theorems: list[_Theorem] | None = None


def read_jsonl(path: Path, warn: Notify) -> Corpus:
    rows = _rows(path)
    lines: dict[str, int] = {}
    for line, row in rows:
        for name in (row.id, *(f"{row.id}#{theorem.id}" for theorem in row.theorems or ())):
            if name in lines:
                raise MathesisError(f"{path}:{line}: the id {name!r} is also on line {lines[name]}")
            lines[name] = line

    def resolved(owner: str, paper: str, mentions: list[tuple[str, int]]) -> tuple[Citation, ...]:
        cites = []
        for name, weight in mentions:
            if target := next((each for each in (f"{paper}#{name}", name) if each in lines), None):
                cites.append(Citation(target, weight))
            else:
                warn(f"{path}:{lines[owner]}: dangling reference to {name!r} in {owner}")
        return tuple(cites)

    papers, results = [], []
    for _, row in rows:
        mentions = [
            (each.paper, relevance(each.section or "", each.context or ""))
            for each in row.citations or ()
        ]
        cites = resolved(row.id, "", mentions)
        abstract, domain = (row.abstract or "").strip(), (row.domain or "").strip()
        papers.append(Paper(row.id, row.title, abstract, domain, row.date, cites))
        for each in row.theorems or ():
            name, time = f"{row.id}#{each.id}", each.date or row.date
            uses = resolved(name, row.id, [(u, relevance("proof", "")) for u in each.uses or ()])
            results.append(
                Result(name, row.id, each.kind, each.statement, time, uses, bool(each.main))
            )
    return Corpus(papers, results)


def _rows(path: Path) -> list[tuple[int, _Paper]]:
    rows = []
    for number, line in enumerate(read_file(path).split("\n"), 1):
        try:
            if line.strip():
                rows.append((number, _Paper.model_validate_json(line)))
        except ValidationError as error:
            first = error.errors()[0]
            field = ".".join(map(str, first["loc"])) or "each line must hold one JSON object"
            raise MathesisError(f"{path}:{number}: {field}: {first['msg']}") from error
    return rows
