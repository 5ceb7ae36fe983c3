"""Shows long work in the editor, with a button to stop it, if the editor can."""

import contextlib
import threading
import uuid
from collections.abc import AsyncIterator, Callable

from lsprotocol import types
from pygls.lsp.server import LanguageServer


@contextlib.asynccontextmanager
async def progress(
    server: LanguageServer, title: str, stop: threading.Event | None
) -> AsyncIterator[Callable[[str], None]]:
    window, bars = server.client_capabilities.window, server.work_done_progress
    if not (window and window.work_done_progress):
        yield lambda _: None
        return
    token = uuid.uuid4().hex
    await bars.create_async(token)
    if stop is not None:
        bars.tokens[token].add_done_callback(lambda _: stop.set())
    bars.begin(token, types.WorkDoneProgressBegin(title=title, cancellable=stop is not None))
    try:
        yield lambda message: bars.report(token, types.WorkDoneProgressReport(message=message))
    finally:
        bars.end(token, types.WorkDoneProgressEnd())
