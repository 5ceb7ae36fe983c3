"""Has Lean's kernel judge candidate countermodels."""

from collections.abc import Iterator
from itertools import islice

from assistant.algebra.values import Point
from assistant.errors import DeclinedError
from assistant.srk.engine import Query, Refutation
from assistant.srk.models.certificate import Certificate
from assistant.srk.models.problem import Problem
from assistant.srk.models.search import Search
from assistant.srk.models.statement import Statement
from lean_bridge.protocol import Failure
from lean_bridge.workers.state import Progress, State

ROUNDS = 60
MAX_THOROUGH_CHECKS = 6  # of points that the evaluator took for countermodels
MAX_CANDIDATES = 400  # when only Lean can evaluate the statement
BATCH = 8
CHECK_SECONDS = 2.0
CANDIDATE_SECONDS = 0.25
_DECIDED_FALSE = "proved that the proposition"


class Refuter:
    def __init__(self, query: Query, negation: State) -> None:
        if (graph := negation.graph) is None:
            raise DeclinedError("the negation has no graph")
        self._query = query
        self._negation = negation
        self._statement = Statement(query, graph, graph.arguments(graph.target)[0])
        self._problem = Problem.of_hypotheses(self._statement, lenient=True)
        self._problem.require(self._statement.conclusion, False)
        self._search = Search(self._problem)

    def run(self) -> Refutation | None:
        certificate = Certificate(self._statement, self._problem)
        candidates = self._candidates(certificate)
        if not self._problem.complete:
            return self._let_lean_evaluate(certificate, islice(candidates, MAX_CANDIDATES))
        for model in islice(candidates, MAX_THOROUGH_CHECKS):
            proof = certificate.proof(model, thorough=True)
            if is_proof(self._check([proof], CHECK_SECONDS)[0]):
                return Refutation(certificate.counterexample(model, self._negation), proof)
        return None

    def _candidates(self, certificate: Certificate) -> Iterator[Point]:
        seen = set()
        for found in self._search.models(ROUNDS):
            simple = [self._search.simplified(found)] if self._problem.complete else []
            for model in [*simple, found]:
                if (values := certificate.values(model)) not in seen:
                    seen.add(values)
                    yield model

    def _let_lean_evaluate(
        self, certificate: Certificate, candidates: Iterator[Point]
    ) -> Refutation | None:
        """Plain computation rejects most points fast. Stronger tactics get those that it cannot."""
        while batch := list(islice(candidates, BATCH)):
            proofs = [certificate.proof(model, thorough=False) for model in batch]
            undecided = []
            results = self._check(proofs, CANDIDATE_SECONDS)
            for model, proof, result in zip(batch, proofs, results, strict=True):
                if is_proof(result):
                    return Refutation(certificate.counterexample(model, self._negation), proof)
                if isinstance(result, Failure) and not _is_rejection(result):
                    undecided.append(model)
            for model in undecided:
                proof = certificate.proof(model, thorough=True)
                if is_proof(self._check([proof], CANDIDATE_SECONDS)[0]):
                    return Refutation(certificate.counterexample(model, self._negation), proof)
        return None

    def _check(self, proofs: list[str], seconds: float) -> list[Progress | Failure]:
        seconds = min(seconds, self._query.remaining() / len(proofs))
        return self._negation.run_each(
            [self._query.kernel_check(proof, seconds, explain=True) for proof in proofs]
        )


def is_proof(result: Progress | Failure) -> bool:
    return isinstance(result, Progress) and not result.states and not result.assumptions


def _is_rejection(failure: Failure) -> bool:
    return _DECIDED_FALSE in failure.message or failure.message.rstrip().endswith("⊢ False")
