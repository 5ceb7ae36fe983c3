"""`mathesis prove` on a course's exercises, as its students get them. Each proof hole is a goal."""

import subprocess
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from benchmarks.common import MATHESIS, import_lines, mathlib_arguments, partial_share, read_rows
from lean_bridge.text.lexer import hole_spans

DONE = ("proved", "conditional")  # A student may use an earlier exercise.


def staged(course: Path, imports: str, folder: Path) -> list[Path]:
    """Copies with the given imports, those with most holes first."""
    texts = {file.name: file.read_text(encoding="utf-8") for file in sorted(course.glob("*.lean"))}
    header = f"{imports}\nset_option autoImplicit false\n"
    for name, text in texts.items():
        (folder / name).write_text(text.replace("import Mathlib\n", header, 1), encoding="utf-8")
    return [folder / name for name in sorted(texts, key=lambda name: -len(hole_spans(texts[name])))]


def summarise(rows: list[dict[str, Any]]) -> None:
    goals = [row for row in rows if row["status"] != "skipped"]
    for chapter in sorted({Path(row["file"]).name[:3] for row in goals}):
        own = [row for row in goals if Path(row["file"]).name.startswith(chapter)]
        print(f"{chapter}: {sum(row['status'] in DONE for row in own)} of {len(own)}")
    print(dict(Counter(row["status"] for row in rows)))
    print(f"done: {sum(row['status'] in DONE for row in goals)} of {len(goals)}")
    print(partial_share(rows))
    print(f"refused in their place: {sum('Lean refused' in (r['message'] or '') for r in goals)}")


def main() -> None:
    parser = mathlib_arguments(__doc__)
    parser.add_argument("course", type=Path, help="a folder of Lean files")
    parser.add_argument("--out", type=Path, required=True, help="a new folder for the rows")
    parser.add_argument("--timeout", default="10")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--mathesis", type=Path, help="an installed command to run, if not ours")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True)
    program = [arguments.mathesis.absolute()] if arguments.mathesis else MATHESIS
    options = ["--json", "--project", arguments.project.absolute(), "--timeout", arguments.timeout]

    with tempfile.TemporaryDirectory() as scratch:
        files = staged(arguments.course, import_lines(arguments.imports), Path(scratch))

        def prove(share: int) -> list[dict[str, Any]]:
            command = [*program, "prove", *files[share :: arguments.workers], *options]
            with (rows := arguments.out / f"{share}.jsonl").open("wb") as output:
                if subprocess.run(command, stdout=output).returncode not in (0, 1):
                    raise SystemExit("`mathesis prove` could not work on every file")
            return read_rows(rows)

        with ThreadPoolExecutor(arguments.workers) as executor:
            shares = list(executor.map(prove, range(arguments.workers)))
    summarise([row for share in shares for row in share])


if __name__ == "__main__":
    main()
