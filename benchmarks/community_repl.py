"""A client of the Lean community's REPL, as far as timing its tactic mode needs."""

import json
import subprocess
import time
from itertools import takewhile
from pathlib import Path
from typing import Any

from lean_bridge.projects.modules import Modules


def time_script(modules: Modules, repl: Path, text: str, script: list[str]) -> float | None:
    """Seconds for the tactics on the last `sorry` of `text`, or None if they do not finish it."""
    command = [str(modules.toolchain.program("lake")), "env", str(repl)]
    with subprocess.Popen(
        command,
        cwd=modules.project,
        env=modules.toolchain.environment(),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    ) as process:

        def ask(request: dict[str, Any]) -> Any:
            assert process.stdin and process.stdout
            print(json.dumps(request, ensure_ascii=False), "\n", file=process.stdin, flush=True)
            return json.loads("".join(takewhile(str.strip, process.stdout)) or "{}")

        reply = ask({"cmd": text}).get("sorries", [{}])[-1]
        started = time.monotonic()
        for tactic in script:
            if "proofState" not in reply:
                return None
            reply = ask({"tactic": tactic, "proofState": reply["proofState"]})
        return time.monotonic() - started if reply.get("goals") == [] else None
