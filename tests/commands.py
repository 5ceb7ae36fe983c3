"""Helpers for the tests that run `mathesis` as a user does."""

import json
import socket
import sys

COMMAND = [sys.executable, "-m", "assistant.cli.main"]


def rows_in(text):
    return [json.loads(line) for line in text.splitlines()]


def write_problems(path, *rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def problem(name, statement, **fields):
    return {"name": name, "formal_statement": f"theorem {name} {statement}", **fields}


def assert_refused(run, cause):
    assert (run.returncode, "Traceback" in run.stderr) == (2, False)
    assert cause in run.stderr


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
