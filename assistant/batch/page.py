"""A run as one page, with no script and nothing to fetch. `page.html` is its template."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from assistant.batch.folder import StoredRow, StoredRun
from assistant.batch.statistics import rate
from assistant.jobs.chart import chart
from assistant.prover.results import Status
from lean_bridge.files import is_signed, require_own, signed, write_atomically
from lean_bridge.text.header import parse_header

_MAX_CATEGORIES = 20
_LEAST_SECONDS = 0.01


def write_page(run: StoredRun, path: Path) -> None:
    from jinja2 import StrictUndefined, Template

    require_own(path, is_page)
    rows = sorted(run.rows.values(), key=lambda row: (list(Status).index(row.status), row.name))
    total, proved = max(len(rows), len(run.problems)), [row for row in rows if row.is_proved]
    template = Path(__file__).with_suffix(".html").read_text(encoding="utf-8")
    page = Template(template, autoescape=True, trim_blocks=True, undefined=StrictUndefined).render(
        run=run,
        rows=rows,
        total=total,
        proved=proved,
        statuses=Counter(row.status for row in rows),
        texts={n: p.text[parse_header(p.text).body_start :] for n, p in run.problems.items()},
        chart=_proved_against_time(proved, total),
        categories=_categories(run),
        times=_times(rows),
        rate=rate,
    )
    write_atomically(path, signed(f"{page}\n").encode())


def is_page(data: bytes) -> bool:
    """Whether `write_page` wrote this. A page of 0.1.0 is unsigned, and has no closing tag."""
    is_unsigned = data.startswith(b"<!doctype html>") and " · Mathesis</title>".encode() in data
    return is_signed(data) or (is_unsigned and data.endswith((b"</details>\n", b"</h2>\n")))


def _proved_against_time(proved: Sequence[StoredRow], total: int) -> str:
    times = sorted(max(row.seconds, _LEAST_SECONDS) for row in proved)
    last = max([5.0, *times]) * 2
    stairs = [(time, count + up) for count, time in enumerate(times) for up in (0, 1)]
    line = {"proved": [(_LEAST_SECONDS, 0), *stairs, (last, len(times))]}
    unit, heights = "seconds for a problem, its final check included", (0, max(1, total) * 1.02)
    return chart({"": line}, unit, xscale="log", xlim=(_LEAST_SECONDS, last), ylim=heights)


def _categories(run: StoredRun) -> dict[str, Counter[str]]:
    """How many problems of each have each status."""
    names = sorted(run.rows.keys() | run.problems.keys())
    largest = dict(Counter(map(run.category, names)).most_common(_MAX_CATEGORIES))
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    for name in names:
        category = run.category(name) if run.category(name) in largest else "other"
        groups[category][run.rows[name].status if name in run.rows else ""] += 1
    return groups


def _times(rows: Sequence[StoredRow]) -> dict[str, float]:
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
    return {part: seconds for part, seconds in parts.items() if seconds > 0}
