"""Conjectures and proves lemmas about a file's definitions, within one limit on the time."""

import contextlib
import hashlib
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

from assistant.budget import Budget
from assistant.conjecture import proposing, proving
from assistant.conjecture.appending import with_placeholders
from assistant.conjecture.conjectures import Conjectures, Row
from assistant.prover.prover import Prover
from assistant.search.settings import Tree
from assistant.sources.context import Context
from lean_bridge.errors import MathesisError
from lean_bridge.files import make_folder, require_own
from lean_bridge.text.source import Source

_LAST_CHECK = 0.03  # the share of the time that is left for a proof's last check
_FIRST_TRY, _SECOND_TRY, _SEARCH = 1 / 20, 1 / 8, 1 / 30  # shares of the run, for one conjecture


def conjecture_lemmas(
    prover: Prover, source: Source, report: Callable[[Row], None], limit: int, out: Path | None
) -> None:
    """The prover's timeout is for the whole run. It is closed if Lean is still at work by then."""
    with _recording(prover, source, out) if out else contextlib.nullcontext(prover) as prover:
        prover.toolchain(source.path)  # Installing Lean and building the worker happen only once.
        seconds, run = prover.settings.timeout, None
        budget, alarm = Budget((1 - _LAST_CHECK) * seconds), threading.Timer(seconds, prover.close)
        alarm.start()
        try:
            with prover.open(with_placeholders(source)) as file:
                run = Conjectures(file, budget, report)
                for diagnostic in run.appender.errors:
                    prover.notify(str(diagnostic))
                _explore(run, limit)
                if not run.names and budget.left() > 0:
                    prover.notify(f"{source.name} has no definition that laws can be stated about.")
        except MathesisError as error:
            if budget.left() > 0:
                raise
            if run is None:
                message = f"Lean did not get through {source.name} in {seconds:g} s"
                raise MathesisError(f"{message}; give a longer --timeout") from error
        finally:
            alarm.cancel()
        run.report_unproved()


def _explore(run: Conjectures, limit: int) -> None:
    brain, needed = run.file.settings.brain, proving.BRAIN_SECONDS
    proposing.read_file(run)
    proposing.from_theorems(run, limit)
    proposing.from_enumeration(run, limit)
    proving.by_induction(run, _FIRST_TRY, needed if brain and run.budget.left() > 3 * needed else 0)
    if brain and run.known and run.budget.left() > 0.75 * needed:
        brain.load()
        proposing.from_dreams(run, limit)
    proving.by_induction(run, _SECOND_TRY)
    proving.by_search(run, _SEARCH)


@contextlib.contextmanager
def _recording(prover: Prover, source: Source, out: Path) -> Iterator[Prover]:
    """A prover whose searches are written to `out`, as experience for `train clone`."""
    from assistant.training import experience  # It brings pyarrow and numpy.

    digest = hashlib.sha256(source.text.encode()).hexdigest()
    path = out / experience.EXPERIENCE / f"conjectures-{digest[:16]}.json.gz"
    make_folder(path.parent)
    require_own(path, experience.is_experience)
    samples, proved = [], []

    def observe(tree: Tree, context: Context) -> None:
        samples.extend(experience.search_samples(tree, context))
        proved.append(tree.nodes()[0].proof is not None)

    yield prover.with_settings(observe=observe)
    experience.write_experience(path, samples, len(proved), sum(proved))
