"""`mathesis report` and `mathesis compare`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from assistant.batch.folder import PAGE, StoredRun
from assistant.batch.page import write_page
from assistant.batch.statistics import rate, sign_test
from assistant.cli.terminal import say
from lean_bridge.errors import MathesisError

Run = Annotated[Path, typer.Argument(metavar="DIR", help="A run's folder.")]


def report(
    run: Run,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help=f"By default, {PAGE} in the run's folder.")
    ] = None,
) -> None:
    """Write a run as one HTML page."""
    page = out or run / PAGE
    if page.suffix.lower() not in (".html", ".htm"):
        raise MathesisError(f"--out must name an .html file, not {page}")
    write_page(StoredRun.read(run), page)
    print(page)


def compare(
    first: Run,
    second: Run,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Show what the second run won and lost against the first."""
    old, new = StoredRun.read(first), StoredRun.read(second)
    shared = sorted(old.rows.keys() & new.rows.keys())
    if not shared:
        raise MathesisError(f"{first} and {second} have no problem in common")
    if unshared := len(old.rows.keys() ^ new.rows.keys()):
        say(f"warning: {unshared} problems that only one of the runs has are left out")
    stated = [name for name in shared if name in old.problems and name in new.problems]
    if restated := sum(old.problems[name].text != new.problems[name].text for name in stated):
        say(f"warning: the text of {restated} problems differs between the runs")
    before, after = ({name for name in shared if run.rows[name].is_proved} for run in (old, new))
    won, lost = sorted(after - before), sorted(before - after)
    chance = sign_test(len(won), len(lost))
    if as_json:
        found = {"problems": len(shared), "proved": [len(before), len(after)]}
        print(json.dumps(found | {"won": won, "lost": lost, "p": chance}, ensure_ascii=False))
        return
    for path, proved in ((first, len(before)), (second, len(after))):
        print(f"{path}: {proved} of {len(shared)} proved, {rate(proved, len(shared))}")
    for setting, value in old.manifest.items():
        if new.manifest.get(setting, value) != value:
            print(f"{setting}: {value} → {new.manifest[setting]}")
    for label, names, prover, other in (("won", won, new, old), ("lost", lost, old, new)):
        for name in names:
            seconds, status = prover.rows[name].seconds, other.rows[name].status
            print(f"{label:<5} {name} (proved in {seconds:.1f} s; {status} in the other)")
    print(f"{len(won)} won, {len(lost)} lost; p = {chance:.3g} by the two-sided sign test")
