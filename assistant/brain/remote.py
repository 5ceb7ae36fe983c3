"""A Brain behind a ranking server. While that is away, the local one stands in."""

import contextlib
import http.client
import os
import time
from collections.abc import Callable, Sequence
from urllib.parse import urlsplit

from assistant.actions.action import Action, Built, Lemma, Operand, Pointer, Text
from assistant.brain.grammar import CHOOSABLE, SYMBOLS
from assistant.brain.scene import Ranker, Ranking, Scene
from assistant.brain.wire import Ranked, RankedGoal, RankReply, RankRequest
from lean_bridge.errors import MathesisError

TOKEN_VARIABLE = "MATHESIS_TOKEN"
_TIMEOUT_SECONDS, _AWAY_SECONDS = 3.0, 30.0
_MAX_REPLY_BYTES = 8 * 2**20
_PARTS = {symbol.operand: len(symbol.parts) for symbol in SYMBOLS}


class RemoteBrain:
    def __init__(self, url: str, local: Ranker, notify: Callable[[str], None]) -> None:
        try:
            self._url = urlsplit(url)
            self._address = self._url.hostname or "", self._url.port
        except ValueError as error:
            raise MathesisError(f"{url} is not a URL: {error}") from error
        if not self._url.hostname or "@" in self._url.netloc:
            raise MathesisError(f"--model needs a host's URL; the token goes in {TOKEN_VARIABLE}")
        self._local, self._notify = local, notify
        self._is_away: bool | None = None  # None until it has been asked
        self._next_try = 0.0

    @property
    def is_loaded(self) -> bool:
        return self._is_away is False or self._local.is_loaded

    def load(self) -> None:
        if self._is_away is None:
            self._ask([], 0)
        if self._is_away:
            self._local.load()

    def rank(self, scenes: Sequence[Scene], width: int) -> list[Ranking]:
        answer = self._ask(scenes, width) if time.monotonic() >= self._next_try else None
        return answer or self._local.rank(scenes, width)

    def _ask(self, scenes: Sequence[Scene], width: int) -> list[Ranking] | None:
        goals = [RankedGoal.model_construct(**vars(scene)) for scene in scenes]
        body = RankRequest.model_construct(goals=goals, width=width).model_dump_json().encode()
        try:
            reply = RankReply.model_validate_json(self._post(body))
            rankings = [_vetted(*pair) for pair in zip(reply.rankings, scenes, strict=True)]
        except (OSError, http.client.HTTPException, ValueError) as error:
            if not self._is_away:
                cause = str(error).partition("\n")[0] or type(error).__name__
                self._notify(f"warning: {self._url.geturl()}: {cause}; ranking goes on locally")
            self._is_away, self._next_try = True, time.monotonic() + _AWAY_SECONDS
            return None
        self._is_away = False
        return rankings

    def _post(self, body: bytes) -> bytes:
        is_secure = self._url.scheme == "https"
        connect = http.client.HTTPSConnection if is_secure else http.client.HTTPConnection
        token = os.environ.get(TOKEN_VARIABLE, "").strip()
        if not (token.isascii() and token.isprintable()):
            raise ValueError(f"{TOKEN_VARIABLE} is not one line of ASCII")
        headers = {"Content-Type": "application/json", "Authorization": f"Bearer {token}"}
        with contextlib.closing(connect(*self._address, timeout=_TIMEOUT_SECONDS)) as connection:
            connection.request("POST", self._url.path.rstrip("/") + "/rank", body, headers)
            response = connection.getresponse()
            if response.status != http.client.OK:
                hint = f" (check {TOKEN_VARIABLE})" * (response.status == http.client.UNAUTHORIZED)
                raise ValueError(f"it answers {response.status} {response.reason}{hint}")
            return response.read(_MAX_REPLY_BYTES)


def _vetted(ranked: Ranked, scene: Scene) -> Ranking:
    """Lean runs what an action says, so the server may choose from the scene but write nothing."""
    names = {offer.signature.name for offer in scene.offers}
    given = {*map(Lemma, names), *(Text("\n".join(w.steps)) for w in scene.witnesses)}

    def is_given(operand: Operand) -> bool:
        match operand:
            case Built(template, parts):
                return _PARTS.get(Built(template, ())) == len(parts) and is_given(parts)
            case Pointer(entity):
                return entity in range(len(scene.graph.entities))
            case tuple():
                return all(map(is_given, operand))
        return operand in given or operand in _PARTS

    def is_sound(action: Action) -> bool:
        is_whole = action.name in CHOOSABLE and len(action.operands) == len(action.operator.slots)
        return is_whole and is_given(action.operands)

    ranking = ranked.ranking()
    actions = tuple(pair for pair in ranking.actions if is_sound(pair[0]))
    return Ranking(ranking.value, actions, tuple(p for p in ranking.premises if p[0] in names))
