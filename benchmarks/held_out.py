"""Blanks the proofs of a project's theorems, each in turn, and searches from just before each."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from assistant import Prover
from assistant.actions.action import Action
from assistant.premises.citations import citations_in
from assistant.premises.hit import Hit, Retrieval, Use
from assistant.premises.ranking import LemmaRanker
from assistant.search.settings import Tree
from assistant.sources import policy
from assistant.sources.context import Context
from assistant.sources.source import Leaf
from assistant.training.theorems import sample_theorems, search_theorems
from benchmarks.common import mathlib_arguments, read_rows
from lean_bridge.projects.modules import Modules
from lean_bridge.projects.toolchain import find_toolchain
from lean_bridge.protocol import GoalPatterns

_RANK = LemmaRanker.__call__


def _reveal(citations: dict[str, list[str]]) -> None:
    """From now on, retrieval is sure of each lemma that the theorem's author has cited."""

    def revealing(ranker: LemmaRanker, goal: GoalPatterns) -> Retrieval:
        found, cited = _RANK(ranker, goal), set(citations.get(goal.declaration, ()))
        cited -= {goal.declaration, *goal.constants}
        hits = [replace(h, chance=0.9) if h.name in cited else h for h in found.hits]
        missing = sorted(cited - {hit.name for hit in hits})
        hits += (Hit(name, Use.HINT, None, 0.0, 0.9, 0, False) for name in missing)
        return replace(found, hits=tuple(sorted(hits, key=lambda hit: -hit.chance)))

    LemmaRanker.__call__ = revealing  # type: ignore[method-assign, assignment]


class _Credit:
    """Notes the sources that proposed the actions of the proofs that searches find."""

    def __init__(self) -> None:
        self._proposers: dict[Action, set[str]] = defaultdict(set)
        self._used: set[str] = set()
        judged = policy.Policy._judged

        def noting(own: policy.Policy, leaf: Leaf, source: str, proposals: Any) -> Any:
            for proposal in proposals:
                self._proposers[proposal.action].add(source)
            return judged(own, leaf, source, proposals)

        policy.Policy._judged = noting  # type: ignore[method-assign, assignment]

    def observe(self, tree: Tree, _: Context) -> None:
        for node in tree.nodes():
            for action, edge in node.tried.items():
                if edge and not edge.open_children:
                    self._used |= self._proposers[action]
        self._proposers.clear()

    def take(self) -> list[str]:
        used, self._used = self._used, set()
        return sorted(used)


def _is_repeated(row: dict[str, Any], only: str | None, without: Sequence[str]) -> bool:
    """A proof is sought again without a source only if it used that source."""
    return only in (None, row["status"]) and not (
        without and set(without).isdisjoint(row["sources"])
    )


def main() -> None:
    parser = mathlib_arguments(__doc__)
    parser.add_argument("modules", nargs="+", help="names of modules")
    parser.add_argument("--out", type=Path, required=True, help="a JSONL file; it is resumed")
    parser.add_argument("--theorems", type=int, default=300)
    parser.add_argument("--salt", default="afresh", help="another one draws other theorems")
    parser.add_argument("--baseline", type=Path, help="the rows of an earlier run")
    parser.add_argument("--only", help="the theorems that have this status in the baseline")
    parser.add_argument("--model")
    parser.add_argument("--timeout", type=float, default=10.0)
    parser.add_argument("--without", nargs="*", default=(), help="sources, such as `hammers`")
    parser.add_argument("--ceiling", action="store_true", help="put the author's lemmas first")
    arguments = parser.parse_args()
    policy.SOURCES = tuple(s for s in policy.SOURCES if not any(w in s for w in arguments.without))
    project, out = arguments.project.resolve(), arguments.out
    modules = Modules(find_toolchain(project, print), project)
    out.touch()
    earlier = read_rows(arguments.baseline) if arguments.baseline else []
    passed = [row for row in earlier if not _is_repeated(row, arguments.only, arguments.without)]
    done = {(row["module"], row["theorem"]) for row in passed + read_rows(out)}
    credit = _Credit()
    with Prover(project, timeout=arguments.timeout, model=arguments.model, threads=1) as plain:
        prover = plain.with_settings(observe=credit.observe)
        for group in sample_theorems(
            modules, arguments.modules, arguments.theorems, arguments.salt
        ):
            if left := [theorem for theorem in group if (theorem.module, theorem.name) not in done]:
                if arguments.ceiling:
                    _reveal(citations_in(modules.ilean(left[0].module)))
                for theorem, result in search_theorems(prover, modules, left):
                    row = result.to_dict() | {"module": theorem.module, "theorem": theorem.name}
                    row["sources"] = credit.take()
                    with out.open("a", encoding="utf-8") as file:
                        print(json.dumps(row, ensure_ascii=False), file=file)
    print(dict(Counter(row["status"] for row in read_rows(out))))


if __name__ == "__main__":
    main()
