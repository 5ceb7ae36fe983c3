"""Theorems of public projects about programs, each proof blanked in turn, in two halves."""

import argparse
import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from assistant import Prover
from assistant.budget import Budget
from assistant.training.theorems import Theorem, blanked, by_hash, by_module
from benchmarks.common import partial_share, read_rows
from lean_bridge.projects.modules import Modules
from lean_bridge.projects.toolchain import find_toolchain
from lean_bridge.protocol import Attempt
from lean_bridge.text.lexer import hole_spans
from lean_bridge.text.source import Source
from lean_bridge.workers.state import Progress, State

COUNT, HALVES = 150, ("tuning", "unopened")
_SPARE = 1.4  # times as many are looked at, since some no longer elaborate
_DONE = ("proved", "conditional")  # An earlier theorem's own proof may fail on this Lean.


def draw(sources: dict[Path, str]) -> dict[str, list[tuple[str, str]]]:
    """Each half's modules and theorems: those with the least hashes that Lean accepts as stated."""
    ranked: list[tuple[float, Path, Theorem]] = []
    for project, pattern in sources.items():
        modules = _modules(project)
        files = (f.relative_to(project).with_suffix("") for f in sorted(project.glob(pattern)))
        found = by_hash(modules, [".".join(file.parts) for file in files], "programs")
        finished = [each for each in found if not hole_spans(_proof(modules, each))]
        ranked += ((rank / len(finished), project, each) for rank, each in enumerate(finished))
    likely = sorted(ranked)[: int(_SPARE * COUNT)]
    stated: set[Theorem] = set()
    for project in sources:
        with Prover(project, threads=1) as prover:
            for group in by_module(each for _, owner, each in likely if owner == project):
                stated.update(_stated(prover, _modules(project), group))
    chosen = [(each.module, each.name) for *_, each in likely if each in stated][:COUNT]
    return {half: chosen[start::2] for start, half in enumerate(HALVES)}


def _stated(prover: Prover, modules: Modules, theorems: list[Theorem]) -> Iterator[Theorem]:
    """Every proof of the module is blanked, since only the statements matter."""
    source, text = _source(modules, theorems[0].module), ""
    stops, copied = {}, 0
    for each in by_module(by_hash(modules, [theorems[0].module]))[0]:
        text += source.text[copied : each.start] + ":= by sorry"
        stops[len(text)], copied = each, each.stop
    with prover.open(Source(text + source.text[copied:], source.name, source.path)) as file:
        for command in file.document.commands():
            holes = (hole for hole in command.holes if hole.kind == "goal" and not command.errors)
            yield from (stops[h.stop] for h in holes if stops.get(h.stop) in theorems)


def _modules(project: Path) -> Modules:
    return Modules(find_toolchain(project, print), project)


def _source(modules: Modules, name: str) -> Source:
    module = modules.find(name)
    assert module is not None
    return Source.read(module.source)


def _proof(modules: Modules, theorem: Theorem) -> str:
    return _source(modules, theorem.module).text[theorem.start : theorem.stop]


def _closes(goal: State, tactic: str, seconds: float) -> bool:
    """`try?` succeeds when it has only a partial proof to suggest, so its suggestions are run."""
    if tactic == "try?":
        goal.warm_library_search()
    budget = Budget(seconds)
    result = goal.run(Attempt(tactic=tactic, millis=int(seconds * 1000), suggest=True))
    if isinstance(result, Progress) and tactic == "try?":
        whole = (text for text in result.suggestions if not re.search(r"\bsorry\b", text))
        return any(_closes(goal, text, max(1.0, budget.left())) for text in whole)
    return isinstance(result, Progress) and not result.states


def _rows(
    prover: Prover, modules: Modules, theorems: list[Theorem], tactics: list[str]
) -> Iterator[dict[str, Any]]:
    for file, command, owners in blanked(prover, modules, theorems):
        seconds = prover.settings.timeout
        others = [[t for t in tactics if _closes(h.states[0], t, seconds)] for h in command.holes]
        for theorem, closers, result in zip(owners, others, file.prove(command), strict=True):
            place = {"module": theorem.module, "theorem": theorem.name}
            yield result.to_dict() | place | {"closers": closers}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("human_eval", type=Path, help="leanprover/human-eval-lean, built")
    parser.add_argument("love", type=Path, help="lean-forward/logical_verification_2026, built")
    parser.add_argument("--draw", type=Path, required=True, help="a JSON file; made if missing")
    parser.add_argument("--half", choices=HALVES, required=True)
    parser.add_argument("--out", type=Path, required=True, help="a JSONL file; it is resumed")
    parser.add_argument("--beside", nargs="*", default=[], help="tactics, such as `try?`")
    parser.add_argument("--timeout", type=float, default=10.0)
    arguments = parser.parse_args()
    sources = {
        arguments.human_eval.resolve(): "HumanEvalLean/**/*.lean",
        arguments.love.resolve(): "LoVe/*_ExerciseSolution.lean",
    }
    if not arguments.draw.exists():
        arguments.draw.write_text(json.dumps(draw(sources)), encoding="utf-8")
    arguments.out.touch()
    wanted = set(map(tuple, json.loads(arguments.draw.read_bytes())[arguments.half]))
    wanted -= {(row["module"], row["theorem"]) for row in read_rows(arguments.out)}
    for project in sources:
        modules = _modules(project)
        written = by_hash(modules, {name for name, _ in wanted if modules.find(name)})
        with Prover(project, timeout=arguments.timeout, threads=1) as prover:
            for group in by_module(each for each in written if each[:2] in wanted):
                for row in _rows(prover, modules, group, arguments.beside):
                    with arguments.out.open("a", encoding="utf-8") as file:
                        print(json.dumps(row, ensure_ascii=False), file=file)
    rows = read_rows(arguments.out)
    print(f"Mathesis: {sum(row['status'] in _DONE for row in rows)} of {len(rows)}")
    print(partial_share(rows))
    print(dict(Counter(tactic for row in rows for tactic in row["closers"])))


if __name__ == "__main__":
    main()
