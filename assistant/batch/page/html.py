"""A run as one page, with no script and nothing to fetch."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from pathlib import Path

from assistant.batch.page.chart import proved_against_time
from assistant.batch.statistics import rate
from assistant.batch.stored import StoredRow, StoredRun
from assistant.prover.results import Status
from lean_bridge.files import is_signed, require_own, signed, write_atomically
from lean_bridge.text.header import parse_header

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_OPENING = (
    '<!doctype html><html lang="en"><meta charset="utf-8">\n'
    f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
)
_MAX_CATEGORIES = 20
_REASON_CHARACTERS = 160
_RATE = "rate (95% interval)"


def write_page(run: StoredRun, path: Path) -> None:
    require_own(path, is_page)
    write_atomically(path, signed("".join(f"{part}\n" for part in _parts(run))).encode())


def is_page(data: bytes) -> bool:
    """Whether `write_page` wrote this. An unsigned page is known by how it starts and ends."""
    is_unsigned = data.startswith(_OPENING.encode()) and " · Mathesis</title>".encode() in data
    return is_signed(data) or (is_unsigned and data.endswith((b"</details>\n", b"</h2>\n")))


def _parts(run: StoredRun) -> Iterator[str]:
    rows, title = list(run.rows.values()), escape(run.path.resolve().name)
    total, proved = max(len(rows), len(run.problems)), [row for row in rows if row.is_proved]
    style = Path(__file__).with_name("style.css").read_text(encoding="utf-8")
    yield _OPENING
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
    yield f"<title>{title} · Mathesis</title><style>{style}</style>"
    yield f"<h1>{title}: {len(proved)} of {total} proved</h1>"
    counts = Counter(row.status for row in rows)
    tally = ", ".join(f"{counts[status]} {status}" for status in Status if counts[status])
    yield f"<p>{rate(len(proved), total)}, with a 95% Wilson interval. {tally}.</p>"
    yield from (f'<p class="notice">{escape(notice)}</p>' for notice in _notices(run))
    yield '<h2>Problems</h2><div class="problems">'
    order = list(Status).index
    yield from (_problem(run, row) for row in sorted(rows, key=lambda r: (order(r.status), r.name)))
    yield "</div><h2>Proved against time</h2>"
    yield proved_against_time([row.seconds for row in proved], total)
    if (attempts := run.manifest["attempts"]) > 1:
        passes = ((k, sum(row.attempt <= k for row in proved)) for k in range(1, attempts + 1))
        cells = ((f"pass@{k}", count, rate(count, total)) for k, count in passes)
        yield _table("By attempts", ("", "proved", _RATE), cells)
    yield _table(
        "By category", ("category", "proved", "refuted", "of", _RATE, ""), _categories(run)
    )
    yield _table("Where the time went", ("part", "seconds", "share", ""), _times(rows))
    settings = ((k, v if isinstance(v, str) else json.dumps(v)) for k, v in run.manifest.items())
    yield _table("Set-up", ("setting", "value"), settings)
    yield "</html>"


def _notices(run: StoredRun) -> Iterator[str]:
    if missing := len(run.problems.keys() - run.rows.keys()):
        yield f"The run is unfinished: {missing} problems have no result, and count as not proved."
    if updated := [name for name, problem in run.problems.items() if problem.updated]:
        yield f"--update-syntax rewrote ∑ x in s as ∑ x ∈ s in: {', '.join(updated)}."


def _table(heading: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A float is drawn as a bar."""

    def cell(value: object) -> str:
        is_bar = isinstance(value, float)
        return f'<clock value="{value:.3f}"></clock>' if is_bar else escape(str(value))

    head = "".join(f"<th>{column}</th>" for column in columns)
    body = "".join(f"<tr>{''.join(f'<td>{cell(v)}</td>' for v in row)}</tr>" for row in rows)
    return f"<h2>{heading}</h2><table><tr>{head}</tr>{body}</table>"


def _categories(run: StoredRun) -> Iterator[Sequence[object]]:
    names = sorted(run.rows.keys() | run.problems.keys())
    largest = dict(Counter(map(run.category, names)).most_common(_MAX_CATEGORIES))
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    for name in names:
        category = run.category(name) if run.category(name) in largest else "other"
        groups[category][run.rows[name].status if name in run.rows else ""] += 1
    for category, counts in sorted(groups.items()):
        proved, size = counts[Status.PROVED], counts.total()
        yield category, proved, counts[Status.REFUTED], size, rate(proved, size), proved / size


def _times(rows: list[StoredRow]) -> Iterator[Sequence[object]]:
    tactics, srk = sum(r.tactic_seconds for r in rows), sum(r.srk_seconds for r in rows)
    proposer, search = sum(r.proposer_seconds for r in rows), sum(r.search_seconds for r in rows)
    parts = {
        "Lean's tactics": tactics,
        "The reasoning kernel": srk,
        "The language model": proposer,
        "The rest of search": search - tactics - srk - proposer,
        "Tidying and checking proofs": sum(r.seconds for r in rows) - search,
        "Importing, reading statements and auditing": sum(r.wall_seconds - r.seconds for r in rows),
    }
    parts = {part: seconds for part, seconds in parts.items() if seconds > 0}
    for part, seconds in parts.items():
        share = seconds / sum(parts.values())
        yield part, f"{seconds:.1f}", f"{share:.1%}", share


def _problem(run: StoredRun, row: StoredRow) -> str:
    text = run.problems[row.name].text if row.name in run.problems else ""
    reason = " ".join(_reason(run, row).split())
    shown = reason[:_REASON_CHARACTERS] + ("…" if len(reason) > _REASON_CHARACTERS else "")
    sections = {
        "Problem": text[parse_header(text).body_start :].strip(),
        "Proof": row.proof,
        "Counterexample": row.counterexample,
        "Message": row.message,
        "File": row.proof_file,
    }
    body = "".join(f"<small>{k}</small><pre>{escape(v)}</pre>" for k, v in sections.items() if v)
    return (
        f'<details><summary><b class="{row.status}">{row.status}</b> {escape(row.name)} '
        f"<small>{row.seconds:.1f} s</small><span>{escape(shown)}</span></summary>{body}</details>"
    )


def _reason(run: StoredRun, row: StoredRow) -> str:
    """Why the problem is not proved."""
    if row.is_proved:
        return ""
    if row.assumptions:
        return f"The proof rests on {', '.join(row.assumptions)}."
    if row.counterexample:
        return f"Counterexample: {row.counterexample}"
    if row.message or row.status is not Status.UNPROVED:
        return row.message or ""
    steps = run.manifest["steps"]
    budget = f"{steps} steps" if steps else f"{run.manifest['timeout']:g} s"
    return (
        f"Search found no proof and no counterexample in {row.steps} steps; "
        f"its budget was {budget} a hole."
    )
