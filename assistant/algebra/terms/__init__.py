"""Terms that can be built, taken apart and printed, for methods that reason beyond the goal's own.

Start from `term.py`. Each term is also a row of a hypergraph, so the evaluator and the engines read
it as they would a term that came from Lean.
"""
