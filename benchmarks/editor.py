"""How soon the language server answers, and what it holds, through a real LSP client."""

import re
import statistics
import time
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types

from benchmarks.common import import_lines, mathlib_arguments, problems_in
from benchmarks.editor_client import PATIENCE, Editor
from lean_bridge.fallback.server import LanguageServer
from lean_bridge.projects.setups import Setups
from lean_bridge.system import private_memory
from lean_bridge.text.source import Source
from lean_bridge.workers.pool import DEFAULT_MEMORY_CAP

SECONDS = 5
EDITS = 500
URI = "untitled:Goals"
_tokens = map(str, count())


class Timing(NamedTuple):
    first: float  # infinite if nothing was suggested
    last: float
    status: str


def timed(editor: Editor, text: str, first_only: bool = False) -> Timing:
    """From the edit to the suggestions."""
    started, token, first = time.monotonic(), next(_tokens), float("inf")
    editor.write(URI, text)
    pending, heard = editor.suggest(URI, token), editor.heard["mathesis/advice"]
    pending.add_done_callback(lambda _: heard.put(token))
    while (message := heard.get(timeout=PATIENCE)) != token:
        if not isinstance(message, str) and message.token == token and message.advice.suggestions:
            first = min(first, time.monotonic() - started)
            if first_only:
                editor.notify("$/cancelRequest", types.CancelParams(token))
                return Timing(first, first, "working")
    last, advice = time.monotonic() - started, pending.result()
    return Timing(min(first, last) if advice.suggestions else first, last, advice.status)


def typing_grind(project: Path, texts: list[str]) -> list[float]:
    """Seconds until Lean's own server has judged `grind` in the place of each `sorry`."""
    source = Source(texts[0], "Goals.lean")
    setup, _ = Setups(project).of(source, print)
    server, seconds = LanguageServer(setup, DEFAULT_MEMORY_CAP), []
    server.initialize(PATIENCE)
    server.elaborate(source.header.text, PATIENCE)
    for text in texts:
        started = time.monotonic()
        server.elaborate(re.sub(r":=\s*(by\s+)?sorry", ":= by grind", text), PATIENCE)
        seconds.append(time.monotonic() - started)
    server.kill()
    return seconds


def quantiles(seconds: Iterable[float]) -> str:
    ordered = sorted(1000 * each for each in seconds)
    return f"median {statistics.median(ordered):.0f} ms, 95% {ordered[47]:.0f} ms"


def everyday(editor: Editor, imports: str, project: Path) -> None:
    problems = problems_in("everyday/Plain.lean", imports)
    problems += problems_in("everyday/WithMathlib.lean", imports)
    cold = timed(editor, problems[0].text)
    print(f"cold: the first suggestion after {cold.first:.1f} s")
    warming = f"{imports}example (a b c : ℕ) (h : 0 < a * b) : a ^ 5 + b ^ 5 ≠ c ^ 5 := sorry"
    print(f"the first long search, with its indexes: {timed(editor, warming).last - SECONDS:.0f} s")
    timings = []
    for problem in problems:
        timings.append(timing := timed(editor, problem.text))
        print(
            f"{timing.first:5.2f} s {timing.last:5.1f} s {timing.status} {problem.name}", flush=True
        )
    print(f"first: {quantiles(timing.first for timing in timings)}")
    print(f"typing grind: {quantiles(typing_grind(project, [p.text for p in problems]))}")
    print(
        f"proved in {SECONDS} s: {sum(t.status == 'proved' and t.last <= SECONDS for t in timings)}"
    )


def edits(imports: str, lines: int) -> Iterator[str]:
    above = "".join(
        f"theorem step{n} (a b : Nat) (h : a + {n} < b) : a < b := by\n  have := h\n  omega\n\n"
        for n in range(lines // 4)
    )
    for n in count(1):
        goal = f"example (a b : Nat) : a + {n} < b → a < b ∧ 0 < b := by\n  sorry\n"
        yield imports + above + goal


def scale(editor: Editor, imports: str) -> None:
    for lines in (20, 1000):
        texts = edits(imports, lines)
        timings = [timed(editor, next(texts)) for _ in range(21)][1:]
        first = 1000 * statistics.median(timing.first for timing in timings)
        last = 1000 * statistics.median(timing.last for timing in timings)
        print(f"{lines} lines: first {first:.0f} ms, proof {last:.0f} ms")
    processes = [editor.process, *editor.workers()]
    for done in range(1, EDITS + 1):
        timed(editor, next(texts), first_only=done % 5 != 0)
        if done in (100, EDITS):
            print(f"after {done} edits, MiB: {[private_memory(p.pid) >> 20 for p in processes]}")
    time.sleep(1)
    used = sum(sum(process.cpu_times()[:2]) for process in processes)
    time.sleep(10)
    print(f"CPU in 10 idle seconds: {sum(sum(p.cpu_times()[:2]) for p in processes) - used:.2f} s")


def main() -> None:
    parser = mathlib_arguments(__doc__)
    parser.add_argument("--long-files", action="store_true", help="also edit those, 500 times")
    arguments = parser.parse_args()
    imports = import_lines(arguments.imports)
    editor = Editor("--project", arguments.project, "--timeout", str(SECONDS))
    editor.write(URI, "")  # Opened with a `sorry`, it would be scanned too.
    everyday(editor, imports, arguments.project)
    if arguments.long_files:
        scale(editor, imports)
    editor.close()


if __name__ == "__main__":
    main()
