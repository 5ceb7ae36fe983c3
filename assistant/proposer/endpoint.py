"""A model behind an OpenAI-compatible server."""

import http.client
import json
import os
import time
import urllib.error
import urllib.request
from http import HTTPStatus
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError

from assistant.proposer.settings import KEY_VARIABLE
from lean_bridge.errors import MathesisError
from lean_bridge.toolchain import Notify

TEMPERATURE = 0.8
_MAX_REPLY_BYTES = 4 * 2**20
_FIRST_PAUSE_SECONDS = 0.5
_PATIENCE = 3
_WRONG_SET_UP = (401, 403, 404, 405)


class ProposerError(MathesisError):
    """The model cannot be used as it is set up, so a run without it would mislead."""


class _Message(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Message = _Message()
    text: str | None = None


class _Reply(BaseModel):
    choices: list[_Choice]


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """The key and the user's text go to the address that was given, and no other."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


def _is_passing(status: int) -> bool:
    return status == HTTPStatus.TOO_MANY_REQUESTS or status >= HTTPStatus.INTERNAL_SERVER_ERROR


class Endpoint:
    def __init__(self, url: str, model: str, notify: Notify) -> None:
        parts = urlsplit(url)
        path = parts.path.rstrip("/") or "/v1"
        path += "" if path.endswith("/completions") else "/chat/completions"
        self._url = parts._replace(path=path).geturl()
        self._is_chat = path.endswith("/chat/completions")
        self._model = model
        self._notify = notify
        self._has_answered = False
        self._lasting_failures = 0
        self._troubles: set[str] = set()

    def complete(
        self, prompt: str, count: int, tokens: int, seed: int, seconds: float
    ) -> list[str]:
        """Up to `count` replies. A busy or slow server gives fewer."""
        deadline, pause = time.monotonic() + seconds, _FIRST_PAUSE_SECONDS
        body: dict[str, object] = {"model": self._model, "max_tokens": tokens}
        body["temperature"] = TEMPERATURE
        chat = [{"role": "user", "content": prompt}]
        body |= {"messages": chat} if self._is_chat else {"prompt": prompt}
        replies: list[str] = []
        while len(replies) < count and time.monotonic() < deadline:
            try:  # Many servers refuse `n`, so each sample is a request of its own.
                replies.append(self._post(body | {"seed": seed + len(replies)}, deadline))
            except urllib.error.HTTPError as error:
                with error:
                    self._note_refusal(error)
                asked = error.headers.get("Retry-After", "")
                wait = float(asked) if asked.isdecimal() else pause
                if not _is_passing(error.code) or time.monotonic() + wait >= deadline:
                    break
                time.sleep(wait)
                pause *= 2
            except (OSError, http.client.HTTPException, ValidationError) as error:
                self._note_failure(error)
                break
        return replies

    def _post(self, body: dict[str, object], deadline: float) -> str:
        headers = {"Content-Type": "application/json"}
        if key := os.environ.get(KEY_VARIABLE, "").strip():
            headers["Authorization"] = f"Bearer {key}"
        request = urllib.request.Request(self._url, json.dumps(body).encode(), headers)
        opener, data = urllib.request.build_opener(_NoRedirects), b""
        with opener.open(request, timeout=max(0.01, deadline - time.monotonic())) as response:
            while len(data) < _MAX_REPLY_BYTES and (chunk := response.read1(_MAX_REPLY_BYTES)):
                data += chunk
                if time.monotonic() > deadline:
                    raise TimeoutError
        choices = _Reply.model_validate_json(data).choices
        self._has_answered = True
        return "".join(choice.message.content or choice.text or "" for choice in choices[:1])

    def _note_refusal(self, error: urllib.error.HTTPError) -> None:
        if error.code in _WRONG_SET_UP or error.code < HTTPStatus.BAD_REQUEST:
            raise ProposerError(
                f"{self._url} answers {error.code} {error.reason}; "
                f"check the URL, --proposer-model and {KEY_VARIABLE}"
            )
        self._warn(f"answers {error.code} {error.reason}", may_pass=_is_passing(error.code))

    def _note_failure(self, error: Exception) -> None:
        cause = getattr(error, "reason", error)
        if isinstance(error, ValidationError):
            self._warn("gives no completion", may_pass=False)
        elif isinstance(cause, TimeoutError):  # Only a failure to connect comes wrapped.
            self._warn("did not answer in time", may_pass=cause is error)
        elif self._has_answered:
            self._warn(f"cannot be reached: {cause}", may_pass=True)
        else:
            raise ProposerError(f"{self._url} cannot be reached: {cause}")

    def _warn(self, trouble: str, may_pass: bool) -> None:
        self._lasting_failures += not may_pass
        if self._lasting_failures >= _PATIENCE and not self._has_answered:
            raise ProposerError(f"{self._url} {trouble}, and has never given a reply")
        if trouble not in self._troubles:
            self._troubles.add(trouble)
            self._notify(f"warning: {self._url} {trouble}; search goes on")
