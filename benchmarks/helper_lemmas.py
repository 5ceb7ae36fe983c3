"""Twenty theorems that need a helper lemma or a generalisation, with helpers on and off."""

import argparse

from assistant import Prover
from benchmarks.common import problems_in


def proved_by(arguments: argparse.Namespace, helpers: bool) -> set[str]:
    proved = set()
    with Prover(timeout=arguments.timeout, model=arguments.model, helpers=helpers) as prover:
        for problem in problems_in("conjectures/Helpers.lean", ""):
            if problem.name in (arguments.only or [problem.name]):
                (result,) = prover.prove_text(problem.text).results
                print(f"{result.status:<9} {result.seconds:5.1f} s  {problem.name}", flush=True)
                if arguments.proofs and (result.proof or result.message):
                    print(result.proof or result.message)
                proved |= {problem.name} if result.status == "proved" else set()
    return proved


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--timeout", type=float, default=10.0)
    parser.add_argument("--model")
    parser.add_argument("--only", nargs="+", metavar="NAME")
    parser.add_argument("--proofs", action="store_true", help="print them")
    parser.add_argument("--no-baseline", action="store_true", help="skip search alone")
    arguments = parser.parse_args()
    helped = proved_by(arguments, True)
    print(f"with helpers: {len(helped)}")
    if not arguments.no_baseline:
        alone = proved_by(arguments, False)
        print(f"search alone: {len(alone)}")
        print(f"won by helpers: {len(helped - alone)}; lost: {len(alone - helped)}")


if __name__ == "__main__":
    main()
