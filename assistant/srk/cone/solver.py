"""One problem, and what the attempts on it share."""

from contextlib import suppress
from enum import Enum, auto

from assistant.srk.cone import semidefinite
from assistant.srk.cone.algebra import ONE, Poly, degree
from assistant.srk.cone.facts import Certificate, Fact, Problem, Sign, Term, solved_for
from assistant.srk.cone.linear import LinearProgram
from assistant.srk.cone.space import MAX_DEGREE, MAX_UNKNOWNS, Space, TooLargeError
from assistant.srk.cone.squares import simple_squares
from assistant.srk.cone.symmetry import identity, rotations
from assistant.srk.cone.zeros import Landscape

MAX_PIVOT_TERMS = 1500


class Method(Enum):
    GLANCE = auto()  # the linear program, before any numerical search for equality cases
    LINEAR = auto()
    SEMIDEFINITE = auto()


def fits(problem: Problem) -> bool:
    pivot = problem.pivot.poly
    small = degree(pivot) <= MAX_DEGREE and len(pivot) <= MAX_PIVOT_TERMS
    return small and len(problem.unknowns) <= MAX_UNKNOWNS


class Solver:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.group = rotations(problem)
        self.energy = 1.0
        self._landscape = Landscape(problem)
        self._climbed = False
        self._spaces: dict[tuple[int, int], Space] = {}
        self._tried: set[tuple[int, int]] = set()
        if degree(problem.pivot.poly):
            self._landscape.scan_grid()

    @property
    def hopeless(self) -> bool:
        return self._landscape.satisfiable

    def attempt(self, method: Method, slack: int) -> Certificate | None:
        pivot = self.problem.pivot
        if pivot.poly.is_zero():
            return (Term(ONE, (pivot,)),) if pivot.strict else None
        if method is not Method.GLANCE and not self._climbed and not self.hopeless:
            self._climbed = True
            self._landscape.climb()
        if self.hopeless and method is not Method.GLANCE:
            return None
        key = (slack, len(self._landscape.zeros))
        with suppress(TooLargeError):
            if key not in self._spaces:
                self._spaces[key] = Space(self.problem, slack, self.group, self._landscape.zeros)
            if method is Method.SEMIDEFINITE:
                return semidefinite.refutation(self._spaces[key])
            if key not in self._tried:
                self._tried.add(key)
                program = _simple_program(self._spaces[key])
                if (found := program.refutation()) is None and method is Method.GLANCE:
                    self.energy = program.energy()
                return found
        return None


def _simple_program(space: Space) -> LinearProgram:
    squares = []
    for block in space.blocks:
        space.problem.remaining()
        if vectors := simple_squares(block, space.problem.hints):
            squares.append((block, vectors))
    return LinearProgram(space, squares)


def side_fact(known: Problem, poly: Poly, sign: Sign, claim: str = "") -> Fact | None:
    """`0 sign poly`, if it follows from `known.others` with no multiplier and little work."""
    negation = Fact(-poly, Sign.NONNEGATIVE if sign is Sign.POSITIVE else Sign.POSITIVE)
    if not degree(poly):
        holds = bool(poly) and poly.leading_coefficient() > 0
        return Fact(poly, sign, terms=(Term(poly, ()),), claim=claim) if holds else None
    signs = [fact for fact in known.others if len(fact.poly) == 1 and fact.sign is not Sign.ZERO]
    for facts in (signs, known.others):
        problem = known.having(negation, facts)
        with suppress(TooLargeError):
            program = _simple_program(Space(problem, 0, [identity(problem)], ()))
            if terms := solved_for(negation, program.refutation() or ()):
                return Fact(poly, sign, terms=terms, claim=claim)
    return None
