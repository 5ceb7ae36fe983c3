"""The HTTP API's routes."""

import asyncio
import contextlib
import json
from collections.abc import AsyncIterator
from dataclasses import asdict
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, StreamingResponse
from fastapi.security import HTTPBearer

from assistant.batch.claims import AUDIT_SECONDS, as_files
from assistant.batch.problems import Problem
from assistant.picture.svg import as_svg
from assistant.prover.monitor import Monitor
from assistant.prover.prover import Prover
from lean_bridge.errors import MathesisError
from lean_bridge.text.lexer import has_hole
from lean_bridge.text.source import Source
from server.http import models
from server.http.guard import OPEN_PATH, RANK_PATH
from server.http.ranking import Batcher
from server.threads import perform

_NDJSON = "application/x-ndjson"
_REFUSALS = {
    400: "The body is not JSON",
    401: "No token, or a wrong one",
    403: "A foreign Host or Origin",
    413: "The body is too large",
    422: "Bad input or set-up",
    429: "The queue is full",
}

# `Guard` checks the token. This dependency only tells the schema's readers.
_GUARDED: dict[str, Any] = {
    "dependencies": [Depends(HTTPBearer(auto_error=False))],
    "responses": {s: {"model": models.Refusal, "description": d} for s, d in _REFUSALS.items()},
}
_lean = APIRouter(**_GUARDED)


async def _prover(request: Request) -> Prover:
    prover: Prover = request.app.state.prover
    return prover


Served = Annotated[Prover, Depends(_prover)]


def application(prover: Prover | None, batcher: Batcher | None) -> FastAPI:
    # The pages that FastAPI offers would run scripts from another site beside the token.
    app = FastAPI(title="Mathesis", version=version("mathesis"), docs_url=None, redoc_url=None)
    app.state.prover = prover
    if prover:
        app.include_router(_lean)
    if batcher:
        app.post(RANK_PATH, **_GUARDED)(batcher.rank)
    app.get(OPEN_PATH)(health)
    app.exception_handler(MathesisError)(_bad_input)
    app.exception_handler(RequestValidationError)(_bad_input)
    return app


async def health() -> models.Health:
    """The server is up. It needs no token."""
    return models.Health()


@_lean.post("/suggest")
async def suggest(body: models.Cursor, prover: Served) -> models.Advised:
    """Checked next steps for the goal at a cursor, and a whole proof or a counterexample."""
    prover, source = _read(prover, body)
    advice = await perform(partial(prover.suggest, source, _cursor(source, body)))
    return models.Advised.of(source, advice)


@_lean.post("/prove", response_class=StreamingResponse, responses={200: {"content": {_NDJSON: {}}}})
async def prove(body: models.Text, prover: Served) -> StreamingResponse:
    """A `result` line for each `sorry`, and then a `done` or an `error` line. Hang up to cancel."""
    events: asyncio.Queue[dict[str, Any]] = asyncio.Queue()
    prover, source = _read(prover, body)
    monitor = Monitor(emit=lambda row: events.put_nowait({"event": "result"} | row.to_dict()))

    async def work() -> None:
        last: dict[str, Any] = {"event": "error", "message": "the server failed"}
        try:
            report = await perform(partial(prover.report, source), monitor)
            errors = list(map(asdict, report.errors))
            last = {"event": "done", "text": report.text, "errors": errors}
        except MathesisError as error:
            last["message"] = str(error)
        finally:
            events.put_nowait(last)

    async def lines() -> AsyncIterator[str]:
        working, event = asyncio.create_task(work()), {"event": "result"}
        try:
            while event["event"] == "result":
                yield json.dumps(event := await events.get(), ensure_ascii=False) + "\n"
        finally:
            working.cancel()

    return StreamingResponse(lines(), media_type=_NDJSON)


@_lean.post("/verify")
async def verify(body: models.Claim, prover: Served) -> models.Verdict:
    """Checks a proof in plain Lean, against the problem's statements and the allowed axioms."""
    problem = Source(body.problem, "problem")
    if not has_hole(problem.text):
        raise MathesisError("the problem has no sorry")
    claimed, stated = as_files(Source(body.proof, "proof"), Problem("problem", problem.text))
    prover = prover.with_settings(timeout=body.timeout or AUDIT_SECONDS)
    objection = await perform(partial(prover.verify, claimed, stated))
    lean = await asyncio.to_thread(lambda: prover.toolchain().version())
    return models.Verdict(verified=objection is None, message=objection, lean=lean)


@_lean.post("/graph")
async def graph(body: models.Cursor, prover: Served) -> models.Graph:
    """The hypergraph of the goal at a cursor, and a picture of it."""
    (prover, source), svg = _read(prover, body), None
    found = await perform(partial(prover.graph, source, _cursor(source, body)))
    with contextlib.suppress(MathesisError):
        svg = await asyncio.to_thread(as_svg, found)
    return models.Graph(graph=json.loads(found.to_json()), svg=svg)


def _read(prover: Prover, body: models.Text) -> tuple[Prover, Source]:
    path = None if body.file is None else _within(prover.pool.setups.project, body.file)
    prover = prover.with_settings(timeout=body.timeout or prover.settings.timeout)
    return prover, Source(body.text, body.file or "text", path)


def _within(project: Path | None, file: str) -> Path:
    if project is None:
        raise MathesisError("`file` needs a server that was started with --project")
    with contextlib.suppress(OSError, ValueError, RuntimeError):
        path = (project / file.encode().decode()).resolve()  # A lone surrogate is refused.
        if path.is_relative_to(project) and path.suffix == ".lean" and not path.is_dir():
            return path
    raise MathesisError("`file` must be a .lean file within the served project")


def _cursor(source: Source, body: models.Cursor) -> int:
    lines = source.text.split("\n")
    if body.line > len(lines):
        raise MathesisError(f"the text has no line {body.line}")
    return source.index_of(body.line, min(body.column, len(lines[body.line - 1])))


def _bad_input(_: Request, error: Exception) -> JSONResponse:
    causes = [str(error)]
    if isinstance(error, RequestValidationError):  # Its own answer repeats the input.
        causes = [f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()]
    return JSONResponse({"detail": "; ".join(causes).encode(errors="replace").decode()}, 422)
