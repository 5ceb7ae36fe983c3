"""How many proofs with one broken step are mended, and how many of those search finds alone.

A local server stands in for the language model, and replies with the broken proof.
"""

import argparse
import json
import re
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from assistant import Proposer
from assistant.batch.job import Job
from assistant.batch.problems import Problem
from benchmarks.common import problems_in, read_rows
from lean_bridge.text.commands import commands, split_proof

SECONDS = 10
WORKERS = 2
BROKEN = {row["name"]: row for row in read_rows(Path(__file__).with_name("broken.jsonl"))}


class BrokenProofs(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        prompt = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["prompt"]
        name = re.findall(r"theorem (\w+)", prompt)[-1]
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"text": BROKEN[name]["proof"]}]}).encode())

    def log_message(self, *_: object) -> None:
        pass


def without_proof(problem: Problem) -> Problem:
    *above, theorem = (command.text for command in commands(problem.text))
    return replace(problem, text=f"{''.join(above)}{split_proof(theorem)[0]}:= by\n  sorry\n")


def proved(job: Job, problems: list[Problem]) -> set[str]:
    found = set()
    for row, _ in job.run(problems, WORKERS):
        kind = BROKEN[row["name"]]["kind"] if job.options.get("proposer") else "from scratch"
        print(f"{row['status']:<9} {row['seconds']:5.1f} s  {row['name']} ({kind})", flush=True)
        if row["status"] == "proved":
            found.add(row["name"])
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="by default, all")
    names = parser.parse_args().names or BROKEN
    problems = [without_proof(p) for p in problems_in("repair/Proofs.lean", "") if p.name in names]
    with ThreadingHTTPServer(("127.0.0.1", 0), BrokenProofs) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1/completions"
        proposer = Proposer(url, "broken", "proofs", "{source}", samples=1)
        mended = proved(Job(project=None, timeout=SECONDS, proposer=proposer), problems)
        server.shutdown()
    alone = proved(Job(project=None, timeout=SECONDS), problems)
    print(f"with the broken proof: {len(mended)} of {len(problems)}; from scratch: {len(alone)}")
    print(f"mended, and not found from scratch: {len(mended - alone)}")


if __name__ == "__main__":
    main()
