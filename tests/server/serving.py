"""Starts a real HTTP server at 127.0.0.1."""

import contextlib
import os
import re
import subprocess

import httpx

from benchmarks.editor_client import SERVER

TOKEN = "a-token-for-tests"


@contextlib.contextmanager
def serving(*arguments, **variables):
    environment = {k: v for k, v in os.environ.items() if k != "MATHESIS_TOKEN"} | variables
    command = [*SERVER, "http", "--port", "0", *arguments]
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"127\.0\.0\.1:\d+", server.stderr.readline())[0]
            with httpx.Client(base_url=f"http://{address}", timeout=600, trust_env=False) as client:
                yield client
        finally:
            server.terminate()
        assert "Traceback" not in server.stderr.read()
