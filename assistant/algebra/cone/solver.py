"""One problem, and what the attempts on it share."""

from contextlib import suppress
from enum import Enum, auto

from assistant.algebra.cone import semidefinite
from assistant.algebra.cone.certificate import Certificate, Fact, Problem, Sign, Term, solved_for
from assistant.algebra.cone.linear_program import LinearProgram
from assistant.algebra.cone.space import MAX_DEGREE, MAX_UNKNOWNS, Space
from assistant.algebra.cone.symmetry import identity, rotations
from assistant.algebra.cone.zeros import ZeroFinder
from assistant.algebra.polynomial import ONE, Polynomial, TooLargeError

MAX_PIVOT_TERMS = 1500


class Method(Enum):
    QUICK = auto()  # the linear program, before any numerical search for equality cases
    LINEAR = auto()
    SEMIDEFINITE = auto()


def fits(problem: Problem) -> bool:
    pivot = problem.pivot.poly
    small = pivot.degree <= MAX_DEGREE and len(pivot) <= MAX_PIVOT_TERMS
    return small and len(problem.unknowns) <= MAX_UNKNOWNS


class Solver:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.group = rotations(problem)
        self.energy = 1.0
        self._finder = ZeroFinder(problem)
        self._maximised = False
        self._spaces: dict[tuple[int, int], Space] = {}
        self._tried: set[tuple[int, int]] = set()

    @property
    def satisfiable(self) -> bool:
        return self._finder.satisfiable

    def attempt(self, method: Method, slack: int) -> Certificate | None:
        pivot = self.problem.pivot
        if not pivot.poly:
            return (Term(ONE, (pivot,)),) if pivot.strict else None
        if method is not Method.QUICK and not self._maximised and not self.satisfiable:
            self._maximised = True
            self._finder.maximise()
        if self.satisfiable and method is not Method.QUICK:
            return None
        key = (slack, len(self._finder.zeros))
        with suppress(TooLargeError):
            if key not in self._spaces:
                self._spaces[key] = Space(self.problem, slack, self.group, self._finder.zeros)
            if method is Method.SEMIDEFINITE:
                return semidefinite.refutation(self._spaces[key])
            if key not in self._tried:
                self._tried.add(key)
                program = _simple_program(self._spaces[key])
                if (found := program.refutation()) is None and method is Method.QUICK:
                    self.energy = program.energy()
                return found
        return None


def _simple_program(space: Space) -> LinearProgram:
    squares = []
    for block in space.blocks:
        space.problem.remaining()
        if vectors := block.simple_squares(space.problem.hints):
            squares.append((block, vectors))
    return LinearProgram(space, squares)


def side_fact(known: Problem, poly: Polynomial, sign: Sign, claim: str = "") -> Fact | None:
    """`0 sign poly`, if it follows from `known.others` with no multiplier and little work."""
    negation = Fact(-poly, Sign.NONNEGATIVE if sign is Sign.POSITIVE else Sign.POSITIVE)
    if not poly.degree:
        return Fact(poly, sign, terms=(Term(poly, ()),), claim=claim) if poly.leading > 0 else None
    signs = [fact for fact in known.others if len(fact.poly) == 1 and fact.sign is not Sign.ZERO]
    for facts in (signs, known.others):
        problem = known.having(negation, facts)
        with suppress(TooLargeError):
            program = _simple_program(Space(problem, 0, [identity(problem)], ()))
            if terms := solved_for(negation, program.refutation() or ()):
                return Fact(poly, sign, terms=terms, claim=claim)
    return None
