"""Choose a modulus, and split on the residues of variables and of exponents."""

import math
from collections.abc import Iterator
from itertools import product

from assistant.algebra.expression import Op, carrier, relation, view
from assistant.srk.arithmetic.problem import CASE_FINISHER, MAX_OPEN_CASES, Problem, alternatives
from assistant.srk.engine import Witness
from lean_bridge.hypergraph.graph import EntityId

MAX_CASES = 81
MAX_MODULUS = 1000
MAX_PERIOD = 24
MAX_POINTS = 1000
_TRIAL_MODULI = (2, 3, 4, 5, 7, 8, 9, 11, 13, 16)


def split_on_residues(problem: Problem) -> Iterator[Witness]:
    nonlinear = list(filter(problem.is_integer, problem.nonlinear))
    powers = [e for e in nonlinear if _is_exponential(problem, e)]
    polynomials = [e for e in nonlinear if view(problem.graph, e)[0] in (Op.MUL, Op.POW)]
    variables = problem.variables(*(e for e in polynomials if e not in powers))
    if not all(map(problem.is_integer, variables)):
        return
    stated = _stated_moduli(problem)
    common = [math.lcm(*stated)] if len(stated) > 1 else []
    for modulus in dict.fromkeys([*_obstructions(problem, variables), *stated[:1], *common]):
        tables = _power_tables(problem, powers, modulus) if modulus <= MAX_MODULUS else []
        if variables and modulus <= MAX_MODULUS:
            yield from _split(problem, variables, modulus, tables)
        elif tables:
            yield Witness((*tables, CASE_FINISHER), weight=0.7)
            yield Witness(tuple(tables), closes=False, weight=0.1)


def _is_exponential(problem: Problem, entity: EntityId) -> bool:
    op, inner = view(problem.graph, entity)
    return op is Op.POW and isinstance(problem.at(inner[0]), int)


def _stated_moduli(problem: Problem) -> list[int]:
    """Those applied to something nonlinear, the target's first."""
    graph, found = problem.graph, []
    places = {"HMod.hMod": 1, "Dvd.dvd": 0, "Nat.ModEq": 0, "Int.ModEq": 0}
    for entity in graph.visible(*reversed(problem.statements)):
        head = graph.head(entity)
        is_modular = head in (*places, "Even", "Odd")
        if is_modular and any(map(problem.is_nonlinear, graph.visible(entity))):
            modulus = problem.at(graph.arguments(entity)[places[head]]) if head in places else 2
            if isinstance(modulus, int) and modulus > 1:
                found.append(modulus)
    return list(dict.fromkeys(found))


def _obstructions(problem: Problem, split: list[EntityId]) -> Iterator[int]:
    """The least modulus, if any, by which an assumed or denied equation has no solution."""
    graph, at = problem.graph, problem.at
    for statement in problem.statements:
        found = relation(graph, statement)
        if not found or found.symbol != ("≠" if statement == problem.target else "="):
            continue
        variables = problem.variables(statement)
        if not (set(variables) & set(split) and all(map(problem.is_integer, variables))):
            continue
        if any(view(graph, e)[0] in (Op.MOD, Op.DIV) for e in graph.visible(statement)):
            continue
        for modulus in _TRIAL_MODULI:
            problem.poll()
            if modulus ** len(variables) > MAX_POINTS:
                break
            grid = product(range(modulus), repeat=len(variables))
            points = (dict(zip(variables, values, strict=True)) for values in grid)
            sides = ((at(found.left, point), at(found.right, point)) for point in points)
            if all(a is not None and b is not None and (a - b) % modulus for a, b in sides):
                yield modulus
                return


def _power_cycle(base: int, modulus: int) -> tuple[list[int], int]:
    """The residues of the powers until one comes again, and where that one was first."""
    cycle = [1]
    while (following := cycle[-1] * base % modulus) not in cycle:
        cycle.append(following)
    return cycle, cycle.index(following)


def _power_tables(problem: Problem, powers: list[EntityId], modulus: int) -> list[str]:
    """For each power of a numeral, its residue by cases on the exponent."""
    steps, namer = [], problem.namer()
    index, row = namer("e"), namer("ih")
    for power in powers:
        base, exponent = problem.graph.arguments(power)
        cycle, start = _power_cycle(problem.at(base), modulus)
        lemma = f"{carrier(problem.graph, power)}.pow_succ"
        if len(cycle) > MAX_PERIOD or not problem.knows(lemma):
            continue
        period, general, rows = len(cycle) - start, f"{problem.argument(base)} ^ {index}", []
        for k, residue in enumerate(cycle):
            when = [f"{index} = {k}"] if k < start else [f"{start} ≤ {index}"] * bool(start)
            when += [f"{index} % {period} = {k % period}"] * (k >= start and period > 1)
            rows.append(" ∧ ".join([*when, f"{general} % {modulus} = {residue}"]))
        table = namer("h")
        check = "omega"  # which slows down steeply as the table grows
        if start <= 1 and len(rows) > 2 and period > 1:
            product_law = "Nat.mul_mod" if lemma.startswith("Nat") else "Int.mul_emod"
            laws = f"Nat.add_mod {index}, {product_law} ({general})"
            check = f"obtain {' | '.join(row for _ in rows)} := {row} <;> simp [{laws}, {row}]"
        step = f"succ {index} {row} => rw [{lemma}]; {check}"
        proof = f"induction {index} with | zero => decide | {step}"
        steps.append(f"have {table} ({index} : Nat) : {' ∨ '.join(rows)} := by {proof}")
        steps.append(f"specialize {table} {problem.argument(exponent)}")
    return steps


def _possible(problem: Problem, variable: EntityId, modulus: int) -> list[int]:
    """The residues that the hypotheses of the form `x % m = r` leave."""
    residues = list(range(modulus))
    for _, fact in problem.facts:
        if (found := relation(problem.graph, fact)) and not problem.variables(found.right):
            op, inner = view(problem.graph, found.left)
            stated = problem.at(inner[1]) if op is Op.MOD and inner[0] == variable else 0
            if stated and modulus % stated == 0:
                residues = [r for r in residues if problem.at(fact, {variable: r})]
    return residues


def _split(
    problem: Problem, variables: list[EntityId], modulus: int, tables: list[str]
) -> Iterator[Witness]:
    residues = [_possible(problem, variable, modulus) for variable in variables]
    count = math.prod(map(len, residues))
    if not 0 < count <= MAX_CASES:
        return
    namer, splits = problem.namer(), []
    for variable, options in zip(variables, residues, strict=True):
        name, quotient = problem.spell(variable), namer("q")
        forms = alternatives(name, (f"{modulus} * {quotient} + {r}" for r in options))
        pattern = f"⟨{quotient}, {' | '.join('rfl' for _ in options)}⟩"
        splits.append(f"obtain {pattern} : ∃ {quotient}, {forms} := ⟨{name} / {modulus}, by omega⟩")
    unfold = [f"simp only [{c}] at *" for c in ("Nat.ModEq", "Int.ModEq") if problem.mentions(c)]
    then = " <;> " if count > 1 else "; "
    split = then.join(splits)
    if problem.has("ring_nf"):
        yield Witness((*tables, *unfold, then.join([split, "ring_nf at *", "omega"])), weight=0.7)
    weight = 0.3 if count <= MAX_OPEN_CASES else 0.1
    yield Witness((*tables, *unfold, then.join([split, "grind"])), weight=weight)
