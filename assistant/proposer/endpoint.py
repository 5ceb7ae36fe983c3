"""A model behind an OpenAI-compatible server.

Search goes on after a failure that may be temporary, such as a busy server. A lasting failure stops
the run, so that a run without the model is not taken for one with it.
"""

import time
from urllib.parse import urlsplit

import httpx2
from httpx2 import codes
from pydantic import ValidationError

from assistant.http_client import Client
from assistant.proposer.replies import without_reasoning
from assistant.proposer.settings import KEY_VARIABLE, ProposerError
from assistant.proposer.wire import Completion, Dialect, complaint_in
from lean_bridge.projects.toolchain import Notify

_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.5, 8.0
_MAX_LASTING_FAILURES = 3  # from a server that has never given a reply
_OUTAGE_SECONDS, _OUTAGE_TRIES = 120.0, 6  # Rate limits are mostly by the minute.
_COMPLAINT_CHARACTERS = 400
_WRONG_SET_UP = (401, 403, 404, 405)
_BAD_PARAMETERS = (400, 422)
_NO_CREDIT = "insufficient_quota"


class _NoReplyError(Exception):
    """Asking again about this goal would not help."""


class Endpoint:
    def __init__(self, url: str, model: str, notify: Notify) -> None:
        parts = urlsplit(url)
        path = parts.path.rstrip("/") or "/v1"
        path += "" if path.endswith("/completions") else "/chat/completions"
        self._url = parts._replace(path=path).geturl()
        self._client = Client(self._url, KEY_VARIABLE, proxied=True)
        self._dialect = self._accepted = Dialect(is_chat=path.endswith("/chat/completions"))
        self._model = model
        self._notify = notify
        self._has_answered = False
        self._lasting_failures = 0
        self._outage: list[float] = []  # when it was busy or away, since it last was not
        self._next_try = 0.0
        self._troubles: set[str] = set()

    def complete(
        self, prompt: str, count: int, tokens: int, seed: int, seconds: float
    ) -> list[str]:
        """Up to `count` replies, none of them empty. A busy or slow server gives fewer."""
        deadline = time.monotonic() + seconds
        replies: list[str] = []
        while len(replies) < count and (start := max(time.monotonic(), self._next_try)) < deadline:
            time.sleep(max(0.0, start - time.monotonic()))
            dialect = self._dialect
            # Many servers refuse `n`, so each sample is a request of its own.
            request = dialect.request(self._model, prompt, tokens, seed + len(replies))
            try:
                response = self._post(request, deadline - start)
                if response.is_success:
                    replies += self._read(response, dialect, tokens)
                else:
                    self._note_refusal(response, dialect)
            except _NoReplyError:
                break
        return [reply for reply in replies if reply]

    def _post(self, request: str, seconds: float) -> httpx2.Response:
        try:
            return self._client.post(request, seconds)
        except httpx2.TimeoutException as error:
            self._warn("did not answer in time", may_pass=isinstance(error, httpx2.ReadTimeout))
        except httpx2.RequestError as error:
            trouble = f"cannot be reached: {error}"
            if not self._has_answered:
                raise ProposerError(f"{self._url} {trouble}") from error
            self._wait_out(trouble)
        raise _NoReplyError

    def _read(self, response: httpx2.Response, dialect: Dialect, tokens: int) -> list[str]:
        """One sample, or none if it is to be asked for again."""
        try:
            choice = Completion.model_validate_json(response.content).choices[0]
        except ValidationError:
            self._warn("gives no completion", self._complaint(response), may_pass=False)
            raise _NoReplyError from None
        self._outage, self._accepted = [], dialect
        if without_reasoning(choice.content).strip():
            self._has_answered = True
            return [choice.content]
        may_have_reasoned = dialect.is_chat or choice.content.strip()  # A chat API can hide it.
        if choice.finish_reason != "length" or not may_have_reasoned:
            self._warn("gives an empty reply")
            return [""]
        trouble = f"used its {tokens + dialect.reasoning_tokens} tokens before it answered"
        if (roomier := dialect.with_room_to_reason()) == dialect:
            self._warn(trouble, may_pass=False)
            raise _NoReplyError
        self._warn(trouble, f"it now gets {tokens + roomier.reasoning_tokens}")
        self._dialect = roomier
        return []

    def _note_refusal(self, response: httpx2.Response, dialect: Dialect) -> None:
        """Returns if the request is to be made again."""
        status, complaint = response.status_code, self._complaint(response)
        trouble = f"answers {status} {response.reason_phrase}".rstrip()
        if status in _WRONG_SET_UP or status < codes.BAD_REQUEST:
            advice = f"check the URL, --proposer-model and {KEY_VARIABLE}"
            raise ProposerError(f"{self._described(trouble, complaint)}; {advice}")
        if status == codes.PAYMENT_REQUIRED or _NO_CREDIT in response.text:
            raise ProposerError(self._described(trouble, complaint))
        if status == codes.TOO_MANY_REQUESTS or response.is_server_error:
            asked = response.headers.get("Retry-After", "")
            self._wait_out(trouble, complaint, float(asked) if asked.isdecimal() else 0.0)
        elif (
            status in _BAD_PARAMETERS
            and (changed := dialect.without_refused(response.text)) != dialect
        ):
            self._dialect = changed
        else:
            self._dialect = self._accepted  # The changes were no cure, and may be the cause.
            self._warn(trouble, complaint, may_pass=False)
            raise _NoReplyError

    def _wait_out(self, trouble: str, complaint: str = "", asked_seconds: float = 0.0) -> None:
        now = time.monotonic()
        outage = self._outage = [*self._outage, now]
        if asked_seconds > _OUTAGE_SECONDS:
            cause = self._described(trouble, complaint)
            raise ProposerError(f"{cause}, and asks for a wait of {asked_seconds:.0f} s")
        if len(outage) >= _OUTAGE_TRIES and now - outage[0] > _OUTAGE_SECONDS:
            cause = self._described(trouble, complaint)
            raise ProposerError(f"{cause}, and has given no reply for {now - outage[0]:.0f} s")
        pause = min(_FIRST_PAUSE_SECONDS * 2 ** (len(outage) - 1), _LONGEST_PAUSE_SECONDS)
        self._next_try = now + max(asked_seconds, pause)
        self._warn(trouble, complaint)

    def _warn(self, trouble: str, detail: str = "", may_pass: bool = True) -> None:
        self._lasting_failures += not may_pass
        if self._lasting_failures >= _MAX_LASTING_FAILURES and not self._has_answered:
            raise ProposerError(f"{self._described(trouble, detail)}, and has never given a reply")
        if trouble not in self._troubles:
            self._troubles.add(trouble)
            self._notify(f"warning: {self._described(trouble, detail)}; search goes on")

    def _complaint(self, response: httpx2.Response) -> str:
        """Some servers repeat a key that they refuse, and errors are stored with a run."""
        complaint, key = complaint_in(response.text), self._client.key
        return (complaint.replace(key, "…") if key else complaint)[:_COMPLAINT_CHARACTERS]

    def _described(self, trouble: str, detail: str) -> str:
        return f"{self._url} {trouble}" + (f" ({detail})" if detail else "")
