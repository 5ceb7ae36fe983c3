"""A Brain behind a ranking server. While that is away, the local one stands in."""

import time
from collections.abc import Callable, Sequence
from urllib.parse import urlsplit

import httpx2

from assistant.actions.action import Action, Built, Lemma, Operand, Pointer, Text
from assistant.brain.grammar import CHOOSABLE, SYMBOLS
from assistant.brain.ranker import BrainInput, Ranker, Ranking
from assistant.brain.wire import Ranked, RankedGoal, RankReply, RankRequest
from assistant.http_client import Client
from lean_bridge.errors import MathesisError

TOKEN_VARIABLE = "MATHESIS_TOKEN"
_TIMEOUT_SECONDS, _AWAY_SECONDS = 3.0, 30.0
_PARTS = {symbol.operand: len(symbol.parts) for symbol in SYMBOLS}


class RemoteBrain:
    def __init__(self, url: str, local: Ranker, notify: Callable[[str], None]) -> None:
        try:
            parts = urlsplit(url)
            is_sound = parts.hostname and parts.port != 0 and "@" not in parts.netloc
        except ValueError as error:
            raise MathesisError(f"{url} is not a URL: {error}") from error
        if not is_sound:
            raise MathesisError(f"--model needs a host's URL; the token goes in {TOKEN_VARIABLE}")
        route = parts._replace(path=parts.path.rstrip("/") + "/rank", query="").geturl()
        self._client = Client(route, TOKEN_VARIABLE, proxied=False)
        self._url, self._local, self._notify = url, local, notify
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

    def rank(self, inputs: Sequence[BrainInput], width: int) -> list[Ranking]:
        answer = self._ask(inputs, width) if time.monotonic() >= self._next_try else None
        return answer or self._local.rank(inputs, width)

    def _ask(self, inputs: Sequence[BrainInput], width: int) -> list[Ranking] | None:
        goals = [RankedGoal.of(shown) for shown in inputs]
        body = RankRequest.model_construct(goals=goals, width=width).model_dump_json()
        try:
            reply = RankReply.model_validate_json(self._post(body))
            rankings = [_vetted(*pair) for pair in zip(reply.rankings, inputs, strict=True)]
        except (httpx2.RequestError, ValueError) as error:
            if not self._is_away:
                cause = str(error).partition("\n")[0] or type(error).__name__
                self._notify(f"warning: {self._url}: {cause}; ranking goes on locally")
            self._is_away, self._next_try = True, time.monotonic() + _AWAY_SECONDS
            return None
        self._is_away = False
        return rankings

    def _post(self, body: str) -> bytes:
        response = self._client.post(body, _TIMEOUT_SECONDS)
        if not response.is_success:
            status = response.status_code
            hint = f" (check {TOKEN_VARIABLE})" * (status == httpx2.codes.UNAUTHORIZED)
            raise ValueError(f"it answers {status} {response.reason_phrase}{hint}")
        return response.content


def _vetted(ranked: Ranked, shown: BrainInput) -> Ranking:
    """Lean runs what an action says, so the server may choose from its input but write nothing."""
    names = {match.signature.name for match in shown.premises}
    given = {*map(Lemma, names), *(Text("\n".join(w.steps)) for w in shown.witnesses)}

    def is_given(operand: Operand) -> bool:
        match operand:
            case Built(template, parts):
                return _PARTS.get(Built(template, ())) == len(parts) and is_given(parts)
            case Pointer(entity):
                return entity in range(len(shown.graph.entities))
            case tuple():
                return all(map(is_given, operand))
        return operand in given or operand in _PARTS

    def is_sound(action: Action) -> bool:
        is_whole = action.name in CHOOSABLE and len(action.operands) == len(action.operator.slots)
        return is_whole and is_given(action.operands)

    ranking = ranked.ranking()
    actions = tuple(pair for pair in ranking.actions if is_sound(pair[0]))
    return Ranking(ranking.value, actions, tuple(p for p in ranking.premises if p[0] in names))
