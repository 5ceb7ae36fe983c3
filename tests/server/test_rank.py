"""The ranking server, and the commands that point at it."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import psutil
import pytest

from assistant.actions.action import act
from assistant.brain.choice import LocalBrain, ranker_for
from assistant.brain.ranker import BrainInput, PremiseMatch
from lean_bridge.protocol import Signature
from tests.commands import free_port
from tests.server.serving import TOKEN, serving

OPEN_GOAL = "example (a b : Nat) : a ^ 7 ≠ b ^ 5 * 2 + 1021 := sorry"


@pytest.fixture(scope="module")
def api():
    with serving("--rank-only", MATHESIS_TOKEN=TOKEN) as client:
        client.headers["Authorization"] = f"Bearer {TOKEN}"
        yield client


@pytest.fixture
def graph(goal_in):
    return goal_in("example (p q : Prop) (h : p ∧ q) : q ∧ p := sorry").graph


def metric(api, name):
    lines = api.get("/metrics").text.splitlines()
    return next(float(line.split()[1]) for line in lines if line.startswith(f"mathesis_{name} "))


def test_many_clients_share_batches_and_each_gets_its_own_answer(api, graph, goal_in):
    graphs = [json.loads(g.to_json()) for g in (graph, goal_in(OPEN_GOAL).graph)]

    def value(at):
        reply = api.post("/rank", json={"goals": [{"graph": graphs[at % 2]}]})
        return reply.json()["rankings"][0]["value"]

    alone = [value(0), value(1)]
    before = metric(api, "ranked_batches")
    with ThreadPoolExecutor(32) as clients:
        assert list(clients.map(value, range(128))) == pytest.approx(alone * 64, abs=1e-4)
    assert alone[0] != alone[1] and metric(api, "ranked_batches") - before < 128


def test_a_rank_only_server_has_no_lean(api):
    assert api.post("/prove", json={"text": "#eval 1"}).status_code == 404
    assert set(api.get("/openapi.json").json()["paths"]) == {"/rank", "/health", "/metrics"}
    assert api.post("/rank", json={"goals": []}, headers={"Authorization": ""}).status_code == 401
    (server,) = (p for p in psutil.Process().children() if "--rank-only" in p.cmdline())
    assert server.children() == []


def test_what_is_no_graph_is_refused(api, graph):
    whole = json.loads(graph.to_json())
    looped = [*whole["entities"], ["apply", "f", [len(whole["entities"])], 0, "e", "", False]]
    goals = [
        {"graph": whole | change}
        for change in ({"target": 999}, {"version": 2}, {"entities": looped})
    ]
    goals += (
        {"graph": whole, "offers": [o]} for o in ([["f"], "apply", 99], [["\ud800"], "apply"])
    )
    for some in (*([goal] for goal in goals), [{"graph": whole}] * 65):
        body, headers = json.dumps({"goals": some}), {"Content-Type": "application/json"}
        assert api.post("/rank", content=body, headers=headers).status_code == 422


def test_the_server_ranks_as_the_local_brain_does(api, graph, monkeypatch):
    monkeypatch.setenv("MATHESIS_TOKEN", TOKEN)
    lemma = Signature("_private.A.0.swap", regions=(("And",), (), (), ("And",), ()), line=3)
    shown, warnings = BrainInput(graph, (PremiseMatch(lemma, "apply", None, 9.0),)), []
    (theirs,) = ranker_for(str(api.base_url), warnings.append).rank([shown], 8)
    (ours,) = LocalBrain(None).rank([shown], 8)
    assert dict(theirs.actions) == pytest.approx(dict(ours.actions)) and warnings == []
    monkeypatch.setenv("MATHESIS_TOKEN", "wrong")
    assert ranker_for(str(api.base_url), warnings.append).rank([shown], 8) == [ours]
    assert "MATHESIS_TOKEN" in warnings[0]


def test_prove_uses_the_server_and_goes_on_without_it(api, mathesis, tmp_path, monkeypatch):
    monkeypatch.setenv("MATHESIS_TOKEN", TOKEN)
    (tmp_path / "T.lean").write_text(OPEN_GOAL)
    before, command = metric(api, "ranked_goals"), ("prove", "T.lean", "--steps", "40", "--model")
    served = mathesis(*command, str(api.base_url))
    assert metric(api, "ranked_goals") > before and "warning" not in served.stderr
    alone = mathesis(*command, f"http://127.0.0.1:{free_port()}")
    assert (alone.returncode, alone.stderr.count("goes on locally")) == (served.returncode, 1)


def test_a_server_cannot_write_a_tactic(graph):
    written = [("exact", [{"text": "by anything"}]), ("proposed", [{"text": "_"}]), ("rfl", [])]
    written.append(("exact", [{"template": "by anything {}", "parts": [{"entity": 1}]}]))
    actions = [{"operator": name, "operands": parts, "chance": 0.1} for name, parts in written]

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(200)
            self.end_headers()
            ranking = {"value": 0.5, "actions": actions, "premises": [["stranger", 1]]}
            self.wfile.write(json.dumps({"rankings": [ranking]}).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request).start()
        (ranking,) = ranker_for(f"http://127.0.0.1:{server.server_port}").rank(
            [BrainInput(graph)], 8
        )
    assert (ranking.actions, ranking.premises) == (((act("rfl"), 0.1),), ())
