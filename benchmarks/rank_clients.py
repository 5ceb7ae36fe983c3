"""Many clients at once on a ranking server, with and without batching, on an export's goals."""

import argparse
import os
import secrets
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx

from assistant.brain.wire import RankedGoal, RankRequest
from assistant.datasets.splits import HELD_OUT
from assistant.sources.brain import BEAM_WIDTH
from assistant.training.sources import open_dataset
from benchmarks.brain_accuracy import samples_in
from benchmarks.editor_client import SERVER

CLIENTS, REQUESTS = 32, 960


def measure(bodies: list[str], batch: int, device: str) -> None:
    token = secrets.token_hex()
    command = [*SERVER, "http", "--rank-only", "--port=0", f"--batch={batch}", f"--device={device}"]
    environment = os.environ | {"MATHESIS_TOKEN": token}
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            url = f"http://{server.stderr.readline().split()[2].rstrip('.')}/rank"
            with (
                httpx.Client(headers=headers, timeout=60, trust_env=False) as client,
                ThreadPoolExecutor(CLIENTS) as clients,
            ):
                started = time.monotonic()
                replies = list(clients.map(lambda body: client.post(url, content=body), bodies))
                rate = len(bodies) / (time.monotonic() - started)
        finally:
            server.terminate()
    errors = sum(not reply.is_success for reply in replies)
    print(f"batches of up to {batch}: {rate:.0f} goals a second, {errors} errors in {len(bodies)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--device", default="cpu")
    arguments = parser.parse_args()
    samples = samples_in(open_dataset(arguments.dataset), HELD_OUT)[:REQUESTS]
    goals = (RankedGoal.of(sample.shown) for sample in samples)
    bodies = [RankRequest(goals=[goal], width=BEAM_WIDTH).model_dump_json() for goal in goals]
    for batch in (1, 64):
        measure(bodies, batch, arguments.device)


if __name__ == "__main__":
    main()
