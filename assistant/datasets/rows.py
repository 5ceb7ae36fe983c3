"""Traces one module, and makes its rows."""

import json
from collections.abc import Iterator

from assistant.actions.operand_json import operand_json
from assistant.datasets.labels.operands import UnlabelledError
from assistant.datasets.labels.replay import LabelledAction, label
from assistant.datasets.schema import PLACE, Row
from assistant.datasets.splits import HELD_OUT, split_of
from assistant.premises.block import Block
from assistant.premises.retrieval import Above, Library, Retriever
from lean_bridge.errors import RequestError, WorkerLostError
from lean_bridge.hypergraph.graph import Hypergraph
from lean_bridge.projects.modules import user_name
from lean_bridge.protocol import CommandTrace, Piece, Span, TracedDeclaration, TracedStep
from lean_bridge.workers.document import Document
from lean_bridge.workers.state import State


class ReplayCrashError(WorkerLostError):
    """Replaying the step at `span` brought the worker down."""

    def __init__(self, span: Span) -> None:
        super().__init__("the Lean worker was stopped while it replayed a step")
        self.span = span


class ModuleRows:
    def __init__(
        self, document: Document, name: str, is_held_out: bool, skipped: set[Span]
    ) -> None:
        """The steps at the `skipped` places are not replayed."""
        self.tables: dict[str, list[Row]] = {"steps": [], "declarations": []}
        self._document, self._source = document, document.source
        self._bytes = self._source.text.encode()
        self._name, self._is_held_out, self._skipped = name, is_held_out, skipped
        self._constants: set[str] = set()  # in the goals, or offered
        library, above = Library(), Above([Block.of([])], [])
        retriever = Retriever(library, above)
        for trace in document.traces():
            self.tables["steps"] += list(self._steps(trace, retriever))
            self.tables["declarations"] += map(self._declaration, trace.declarations)
            if trace.premises and trace.citing:  # Only now, so that no theorem is offered itself.
                block = Block.of(trace.premises, {trace.citing.name: trace.citing.cited})
                above = Above([*above.blocks, block], [trace.citing, *above.citing])
                retriever = Retriever(library, above)
        self.tables["constants"] = [
            {"module": name, **signature._asdict(), "name": user_name(signature.name)}
            for signature in document.signatures(sorted(self._constants))
        ]

    def _steps(self, trace: CommandTrace, retriever: Retriever) -> Iterator[Row]:
        first = len(self.tables["steps"])
        goals = [{"text": goal.text, "graph": _json(goal.graph)} for goal in trace.goals]
        for index, step in enumerate(trace.steps):
            state = self._document.state_before(trace, step)
            text = self._tactic(step.span)
            yield {
                **self._common(step.declaration, step.span),
                "theorem": step.declaration,
                "index": first + index,
                "parent": None if step.parent is None else first + step.parent,
                "kind": step.kind,
                "tactic": f"exact {text}" if step.kind == "term" else text,
                "goals_before": [goals[i] for i in step.before],
                "goals_after": [goals[i] for i in step.after],
                "subgoals": [goals[i] for i in step.subgoals],
                "premises": self._premises(trace, step),
                **self._actions(trace, step, state, retriever),
            }

    def _premises(self, trace: CommandTrace, step: TracedStep) -> list[Row]:
        """Those in the blocks within a step belong to the steps there."""
        blocks = [piece for piece in _descendants(step.pieces) if piece.kind == "block"]
        return [
            {"name": mention.name, "module": mention.origin, **self._place(mention.span)}
            for mention in trace.mentions
            if step.span[0] <= mention.span[0] < step.span[1]
            and not any(block.start <= mention.span[0] < block.stop for block in blocks)
        ]

    def _actions(
        self, trace: CommandTrace, step: TracedStep, state: State, retriever: Retriever
    ) -> Row:
        """The columns that need Lean to work on the step's goal."""
        if step.span in self._skipped:
            return {"offered": [], "unlabelled": "the replay brings Lean down"}
        row = {"offered": self._offered(retriever, state)}
        row |= self._label(trace, step, state, retriever)
        if not self._document.worker.alive:
            raise ReplayCrashError(step.span)
        return row

    def _label(
        self, trace: CommandTrace, step: TracedStep, state: State, retriever: Retriever
    ) -> Row:
        untouched = len(step.before) - 1
        made = step.after[: len(step.after) - untouched] if untouched <= len(step.after) else ()
        wanted = [trace.goals[i].graph for i in (*step.subgoals, *made)]
        try:
            actions = label(state, step.pieces, step.kind == "term", wanted, self._spell)
            return {
                "label": [self._action(taken, taken.state is state, retriever) for taken in actions]
            }
        except UnlabelledError as error:
            return {"unlabelled": str(error)}
        except (RequestError, WorkerLostError):
            return {"unlabelled": "the replay fails"}

    def _offered(self, retriever: Retriever, state: State) -> list[Row]:
        if (graph := state.graph) is None:
            return []
        try:
            hits = retriever(state).hits
        except (RequestError, WorkerLostError):
            return []
        self._constants.update(map(graph.head, graph.visible(graph.target, *graph.facts)))
        self._constants.update(hit.name for hit in hits)
        return [
            {
                "name": user_name(h.name),
                "use": h.use.name.lower(),
                "place": h.place,
                "score": h.score,
            }
            for h in hits
        ]

    def _action(self, taken: LabelledAction, is_first: bool, retriever: Retriever) -> Row:
        """The first action's goal and lemmas are the step's own, and are not stored twice."""
        return {
            "operator": taken.action.name,
            "operands": json.dumps(operand_json(taken.action.operands), ensure_ascii=False),
            "tactic": taken.tactic,
            "graph": None if is_first else _json(taken.state.graph),
            "offered": None if is_first else self._offered(retriever, taken.state),
        }

    def _declaration(self, declaration: TracedDeclaration) -> Row:
        return {
            **self._common(declaration.name, declaration.span),
            "name": declaration.name,
            "kind": declaration.kind,
            "private": declaration.is_private,
            "written": declaration.is_written,
            "statement": declaration.statement,
            "docstring": declaration.docstring and declaration.docstring.strip(),
            "graph": _json(declaration.graph),
            "dependencies": declaration.dependencies,
            "script": list(map(self._tactic, declaration.script)),
        }

    def _common(self, name: str, span: Span) -> Row:
        splits = [HELD_OUT if self._is_held_out else split_of(key) for key in (name, self._name)]
        columns = dict(zip(("theorem_split", "module_split"), splits, strict=True))
        return {"module": self._name, **self._place(span), **columns}

    def _place(self, span: Span) -> Row:
        start, stop = (self._source.position(self._source.index_of_byte(at)) for at in span)
        return dict(zip(PLACE, start + stop, strict=True))

    def _spell(self, start: int, stop: int) -> str:
        return self._bytes[start:stop].decode()

    def _tactic(self, span: Span) -> str:
        """Moved to the left margin, so that it parses alone."""
        margin = " " * self._place(span)["column"]
        first, *rest = self._spell(*span).split("\n")
        if all(line.startswith(margin) or not line.strip() for line in rest):
            rest = [line.removeprefix(margin) for line in rest]
        return "\n".join([first, *rest])


def _descendants(pieces: tuple[Piece, ...]) -> Iterator[Piece]:
    for piece in pieces:
        yield piece
        yield from _descendants(piece.parts)


def _json(graph: Hypergraph | None) -> str | None:
    return graph.to_json() if graph else None
