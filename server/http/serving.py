"""Puts the API together, with its token, on a port."""

import contextlib
import os
import re
import secrets
import socket
from collections.abc import Collection

import platformdirs
import uvicorn
from fastapi.responses import PlainTextResponse

from assistant.brain.remote import TOKEN_VARIABLE
from assistant.cli.terminal import say
from assistant.prover.prover import Prover
from lean_bridge.errors import MathesisError
from server.http.guard import Guard
from server.http.metrics import Metrics
from server.http.ranking import Batcher
from server.http.routes import application


def serve(
    prover: Prover | None,
    batcher: Batcher | None,
    host: str,
    port: int,
    names: Collection[str],
    capacity: int,
) -> None:
    token, origin = _token()
    app, metrics = application(prover, batcher), Metrics()
    app.get("/metrics", response_class=PlainTextResponse)(metrics.metrics)
    guard = Guard(app, token, [host, *names], capacity)
    metrics.watch("requests_in_hand", "Requests at work or in the queue", guard.count_in_hand)
    metrics.watch("workers", "Lean workers", lambda: prover.pool.count() if prover else 0)
    if batcher:
        metrics.watch("ranked_goals", "Goals ranked so far", lambda: batcher.goals)
        metrics.watch("ranked_batches", "Batches ranked so far", lambda: batcher.batches)
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise MathesisError(f"cannot listen on {host}:{port}: {error.strerror}") from error
    say(f"Listening on {host}:{listener.getsockname()[1]}. The token is in {origin}.")
    config = uvicorn.Config(
        metrics.around(guard, app.openapi()["paths"]),
        interface="asgi3",
        lifespan="off",
        ws="none",
        log_level="warning",
        timeout_graceful_shutdown=1,
    )
    uvicorn.Server(config).run([listener])


def _token() -> tuple[str, str]:
    """The token, and where the user finds it."""
    token, origin = os.environ.get(TOKEN_VARIABLE), TOKEN_VARIABLE
    if token is None:
        file = platformdirs.user_config_path("mathesis") / "token"
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            with contextlib.suppress(FileExistsError):
                file.touch(0o600, exist_ok=False)
                file.write_bytes(secrets.token_urlsafe(32).encode())
            token, origin = file.read_text("utf-8-sig", "replace").strip(), str(file)
        except OSError as error:
            raise MathesisError(f"cannot keep a token in {file}: {error.strerror}") from error
    if not re.fullmatch("[!-~]+", token):
        raise MathesisError(f"the token in {origin} must be ASCII with no spaces, and not empty")
    return token, origin
