"""Instances of `∀`-hypotheses at the points where they speak of terms that the goal has.

An instance is worth most when all its calls are known ones, for it then relates them. On ℕ, calls
between known ones count too, which steps a recurrence. Small points serve when nothing matches.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product

from assistant.algebra.expression import Op, carrier, view
from assistant.algebra.printing import number, operand
from assistant.algebra.values import Point, Value
from assistant.srk.arithmetic.fingerprints import Fingerprints
from assistant.srk.arithmetic.problem import Problem
from assistant.srk.arithmetic.rules import Rule, is_call
from assistant.srk.engine import Witness
from lean_bridge.hypergraph.graph import EntityId, Form

MAX_INSTANCES = 24
MAX_CANDIDATES = 200
MAX_HYPOTHESES = 20  # more, and instances have probably been added already
_SMALL = (0, 1, -1, 2, -2, 3, 4)

_Call = tuple[EntityId, tuple[Value, ...]]  # a function, and its arguments' values


@dataclass(frozen=True)
class _Instance:
    proof: str
    folds: bool  # whether it has arithmetic on numerals left to do
    fingerprint: Value


def instantiate(problem: Problem) -> Iterator[Witness]:
    if len(problem.facts) > MAX_HYPOTHESES:
        return
    matcher = _Matcher(problem)
    matcher.saturate()
    matched = list(matcher.instances)
    if matched:
        yield from _witnesses(problem, matched, 0.5)
    # A lone definition says nothing at a point where no other hypothesis speaks of its function.
    equations = [rule for rule in problem.rules if problem.graph.head(rule.conclusion) == "Eq"]
    may_meet = not matched and len(equations) > 1
    if seeds := [rule for rule in equations if len(rule.calls) != 1 or may_meet]:
        matcher.seed(seeds)
        matcher.saturate()
        if len(matcher.instances) > len(matched):
            yield from _witnesses(problem, list(matcher.instances), 0.2 if matched else 0.4)


def _witnesses(problem: Problem, instances: list[_Instance], weight: float) -> Iterator[Witness]:
    namer, fingerprints = problem.namer(), Fingerprints(problem.graph)
    stated = {0, *(fingerprints.of(fact, {}) for _, fact in problem.facts)} - {None}
    if not (named := [(namer("h"), i) for i in instances if i.fingerprint not in stated]):
        return
    steps = [f"have {name} := {instance.proof}" for name, instance in named]
    folded = [name for name, instance in named if instance.folds]
    if folded and problem.has("norm_num"):
        yield Witness((*steps, f"norm_num at {' '.join(folded)}"), closes=False, weight=weight)
        weight /= 2
    yield Witness(tuple(steps), closes=False, weight=weight)


class _Matcher:
    def __init__(self, problem: Problem) -> None:
        self.instances: dict[_Instance, None] = {}
        self._problem = problem
        self._graph = problem.graph
        self._fingerprints = Fingerprints(problem.graph)
        self._ground = [e for e in problem.subterms if is_call(problem.graph, e)]
        self._known = dict.fromkeys(self._call(e, {}) for e in self._ground)
        self._tactic = "norm_num" if problem.has("norm_num") else "grind"

    def _call(self, entity: EntityId, point: Point) -> _Call:
        function, *inner = self._graph.arguments(entity)
        return function, tuple(self._problem.at(e, point) for e in inner)

    def saturate(self) -> None:
        for rule in self._problem.rules:
            self._match_terms(rule)
        count = -1
        while count < len(self._known) and len(self.instances) < MAX_INSTANCES:
            count = len(self._known)
            for rule in self._problem.rules:
                for point in list(islice(self._points(rule, {}), MAX_CANDIDATES)):
                    self._problem.poll()
                    if self._is_useful(rule, point):
                        self._add(rule, point)

    def seed(self, seeds: list[Rule]) -> None:
        for rule in seeds:
            wanted = len(self.instances) + (4 if len(rule.variables) == 1 else 9)
            grid = product(_SMALL, repeat=len(rule.variables))
            for values in sorted(grid, key=lambda values: max(map(_SMALL.index, values))):
                point = dict(zip(rule.variables, values, strict=True))
                fits = all(self._problem.can_be(v, value) for v, value in point.items())
                # An instance that cannot be recognised would be offered again at every later goal.
                is_plain = fits and self._fingerprints.of(rule.conclusion, point) is not None
                if is_plain and len(self.instances) < wanted:
                    self._add(rule, point)

    def _match_terms(self, rule: Rule) -> None:
        """A call on the bare variables matches any call, whatever its arguments."""
        graph = self._graph
        for call, ground in product(rule.calls, self._ground):
            (function, *patterns), (other, *terms) = graph.arguments(call), graph.arguments(ground)
            is_bare = sorted(patterns) == sorted(rule.variables) and len(terms) == len(patterns)
            is_symbolic = self._problem.variables(*terms) or None in self._call(ground, {})[1]
            if function == other and is_bare and is_symbolic:
                texts = dict(zip(patterns, map(self._problem.argument, terms), strict=True))
                pairs = zip(patterns, map(self._fingerprints.at, terms), strict=True)
                values = {pattern: value for pattern, value in pairs if value is not None}
                fingerprint = self._fingerprints.of(rule.conclusion, values)
                proof = rule.instance(self._problem.at, {}, texts, self._tactic)
                self._keep(proof, False, fingerprint)

    def _points(self, rule: Rule, point: dict[EntityId, Value]) -> Iterator[Point]:
        """Variable by variable, the values at which some argument of a call becomes a known one."""
        if len(point) == len(rule.variables):
            yield point
            return
        variable, values = rule.variables[len(point)], []
        for call, (function, known) in product(rule.calls, self._known):
            head, *patterns = self._graph.arguments(call)
            for pattern, value in zip(patterns, known, strict=False):
                if head == function and value is not None:
                    values.append(self._problem.preimage(pattern, variable, point, value))
        for value in dict.fromkeys(values):
            if value is not None:
                yield from self._points(rule, {**point, variable: value})

    def _is_useful(self, rule: Rule, point: Point) -> bool:
        calls = [self._call(call, point) for call in rule.calls]
        functions = [function for function, _ in calls]
        if len(set(functions)) == len(functions):
            return any(call in self._known for call in calls)
        are_known = (self._is_within_reach(*pair) for pair in zip(rule.calls, calls, strict=True))
        return len(set(calls)) > 1 and all(are_known)

    def _is_within_reach(self, entity: EntityId, call: _Call) -> bool:
        function, (index, *rest) = call
        if rest or index is None or carrier(self._graph, self._graph.arguments(entity)[1]) != "Nat":
            return call in self._known
        known = [values[0] for f, values in self._known if f == function and values[0] is not None]
        near = [other for other in known if -MAX_INSTANCES <= other - index <= MAX_INSTANCES]
        return bool(near) and min(near) <= index <= max(near)

    def _add(self, rule: Rule, point: Point) -> None:
        graph = self._graph
        texts = {variable: operand(number(value)) for variable, value in point.items()}
        folds = any(
            graph[e].form is Form.APPLY
            and view(graph, e)[0] in (Op.ADD, Op.SUB, Op.MUL, Op.POW)
            and graph.free_bound[e]
            and self._problem.at(e, point) is not None
            for e in graph.visible(rule.conclusion)
        )
        proof = rule.instance(self._problem.at, point, texts, self._tactic)
        if self._keep(proof, folds, self._fingerprints.of(rule.conclusion, point)):
            self._known.update(dict.fromkeys(self._call(call, point) for call in rule.calls))

    def _keep(self, proof: str | None, folds: bool, fingerprint: Value) -> bool:
        if proof is None or len(self.instances) >= MAX_INSTANCES:
            return False
        self.instances[_Instance(proof, folds, fingerprint)] = None
        return True
