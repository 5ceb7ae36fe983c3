"""What an OpenAI-compatible server may answer, played by a small one on this machine."""

import time

import pytest

from assistant import MathesisError
from assistant.proposer import endpoint
from assistant.proposer.endpoint import Endpoint
from assistant.proposer.replies import tactics_in
from tests.commands import free_port


def refusal(status, message, *headers, **fields):
    return status, {"error": {"message": message, **fields}}, *headers


def cut_off(content):
    return 200, {"choices": [{"message": {"content": content}, "finish_reason": "length"}]}


def ask(client, count=1, seconds=30):
    return client.complete("p", count, 96, 0, seconds)


def bodies(server):
    return [body for _, _, body in server.requests]


@pytest.fixture
def notices():
    return []


@pytest.fixture
def client(server, notices, monkeypatch):
    monkeypatch.setattr(endpoint, "_FIRST_PAUSE_SECONDS", 0.001)
    return Endpoint(server.url, "m", notices.append)


def test_a_busy_server_is_asked_again_with_the_key(server, monkeypatch):
    monkeypatch.setenv("MATHESIS_PROPOSER_KEY", "secret")
    server.replies, notices = [429, "simp", 503, "omega"], []
    assert Endpoint(server.url, "m", notices.append).complete("p", 2, 9, 0, 30) == ["simp", "omega"]
    assert {request[:2] for request in server.requests} == {
        ("/v1/chat/completions", "Bearer secret")
    }
    assert len(notices) == 2 and "429" in notices[0]


@pytest.mark.parametrize("reply", [429, 400, 60.0, "", b"<html>", b'{"choices": []}'])
def test_a_slow_or_empty_server_gives_nothing_in_time(server, reply):
    server.replies, started = [reply], time.monotonic()
    assert Endpoint(server.url, "m", print).complete("p", 3, 9, 0, 1) == []
    assert time.monotonic() - started < 30


@pytest.mark.parametrize(
    "reply",
    [
        refusal(400, "Try model\nn."),
        (400, {"error": "Try model n."}),
        (400, {"object": "error", "message": "Try model n."}),
        (422, {"detail": "Try model n."}),
        (400, "Try model\x1bn."),
        refusal(200, "Try model n."),
    ],
)
def test_a_refusal_is_told_in_the_servers_words(server, client, notices, reply):
    server.replies = [reply]
    assert ask(client) == ask(client) == []
    assert len(notices) == 1 and "(Try model n.)" in notices[0]
    with pytest.raises(MathesisError, match=r"Try model n.*never given a reply"):
        ask(client)


def test_a_key_is_never_shown(server, monkeypatch):
    monkeypatch.setenv("MATHESIS_PROPOSER_KEY", "secret")
    server.replies = [refusal(401, "Unknown key: secret")]
    with pytest.raises(MathesisError, match="Unknown key: …"):
        ask(Endpoint(server.url, "m", print))
    monkeypatch.setenv("MATHESIS_PROPOSER_KEY", "secret\nsecret")
    with pytest.raises(MathesisError, match=r"^MATHESIS_PROPOSER_KEY is not one line of ASCII$"):
        Endpoint(server.url, "m", print)


def reasoning_model(body):
    if "max_tokens" in body:
        return refusal(400, "'max_tokens' is not supported. Use 'max_completion_tokens'.")
    if "temperature" in body:
        return refusal(400, "'temperature' does not support 0.8 with this model.")
    return "omega" if body["max_completion_tokens"] > 1000 else cut_off("")


def test_a_reasoning_model_is_asked_in_its_own_way_from_then_on(server, client, notices):
    server.replies = [reasoning_model]
    assert ask(client, 2) == ["omega"] * 2
    assert len(notices) == 1 and "used its 96 tokens" in notices[0]
    server.requests.clear()
    assert ask(client) == ["omega"]
    assert [set(body) for body in bodies(server)] == [
        {"model", "messages", "seed", "max_completion_tokens"}
    ]


def test_a_change_that_was_no_cure_is_undone(server, client):
    too_long = refusal(400, "The prompt and max_tokens exceed the context.")
    server.replies = ["simp", too_long, too_long, "omega"]
    assert [ask(client) for _ in range(3)] == [["simp"], [], ["omega"]]
    assert bodies(server)[-1] == bodies(server)[0]


@pytest.mark.parametrize("content", [None, "", "\n", "<think>Perhaps\n```lean\nsimp\n```"])
def test_reasoning_that_never_ends_is_no_answer(server, client, content):
    server.replies = [cut_off(content)]
    assert ask(client, 4) == ask(client, 4) == []
    with pytest.raises(MathesisError, match=r"used its 16480 tokens.*never given a reply"):
        ask(client, 4)
    assert [body["max_tokens"] for body in bodies(server)] == [96, 4192, 16480, 16480, 16480]
    assert tactics_in(content or "") == ""


def test_an_answer_that_was_cut_off_is_kept(server, client):
    server.replies = [cut_off("Hm.</think>intro n\nsim")]
    assert list(map(tactics_in, ask(client))) == ["intro n\nsim"] and len(server.requests) == 1


@pytest.mark.parametrize(
    "reply",
    [
        refusal(429, "No more.", code="insufficient_quota"),
        refusal(429, "No more.", ("Retry-After", "86400")),
        refusal(402, "No more."),
    ],
)
def test_a_spent_quota_stops_the_run_at_once(server, client, reply):
    server.replies = ["simp", reply]
    with pytest.raises(MathesisError, match="No more"):
        ask(client, 2)
    assert len(server.requests) == 2


@pytest.mark.parametrize("status", [429, 503])
def test_an_outage_that_lasts_stops_the_run(server, client, monkeypatch, status):
    monkeypatch.setattr(endpoint, "_OUTAGE_SECONDS", 0.0)
    server.replies = [*[status] * 5, "simp", *[status] * 5, "omega", refusal(status, "Busy.")]
    assert ask(client, 2) == ["simp", "omega"]
    with pytest.raises(MathesisError, match=r"Busy.*no reply for"):
        ask(client)


def test_a_wait_that_the_server_asks_for_holds_for_later_goals(server, client):
    server.replies = [refusal(429, "Later.", ("Retry-After", "100")), "simp"]
    assert ask(client) == ask(client) == [] and len(server.requests) == 1


def test_a_redirect_is_not_followed(server, client):
    server.replies = [(307, {}, ("Location", f"{server.url}/elsewhere"))]
    with pytest.raises(MathesisError, match="307"):
        ask(client)
    assert len(server.requests) == 1


def test_plain_completions_on_this_machine_pass_no_proxy(server, monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{free_port()}")
    server.replies = [(200, {"choices": [{"text": "simp"}]})]
    assert ask(Endpoint(f"{server.url}/completions", "m", print)) == ["simp"]
    assert bodies(server)[0]["prompt"] == "p"
