"""A client that hangs up frees its worker, whatever its text says and whatever Lean is doing."""

import json
import threading
import time
from pathlib import Path

import psutil
import pytest

from lean_bridge.errors import CancelledError
from lean_bridge.monitor import Monitor
from lean_bridge.text.source import Source
from lean_bridge.workers.pool import Pool
from tests.server.serving import TOKEN, serving

GOAL = "example : True := sorry\n"


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_hint_in_the_text_does_not_keep_lean_running(tmp_path):
    note = Path(tmp_path, "pid")
    deaf = f'#eval show IO _ from do IO.FS.writeFile "{note}" (toString (← IO.Process.getPID))'
    deaf += "; IO.sleep 600000\n"
    headers = {"Authorization": f"Bearer {TOKEN}"}
    with serving("--workers", "1", "--model", "none", MATHESIS_TOKEN=TOKEN) as api:
        body = {"text": f"-- hint: exact?\n{deaf}{GOAL}"}
        with api.stream("POST", "/prove", json=body, headers=headers):
            wait_until(lambda: note.exists() and note.read_text())
        answer = api.post("/prove", json={"text": GOAL}, headers=headers, timeout=60)
        assert json.loads(answer.text.splitlines()[0])["status"] == "proved"
        assert not psutil.pid_exists(int(note.read_text()))


@pytest.mark.parametrize(("size", "name"), [(2, "text"), (1, "another")])
def test_the_next_client_does_not_wait_for_work_that_is_slow_to_stop(size, name):
    pool, gone = Pool(size=size), threading.Event()
    impatient = Monitor()
    (alarm := threading.Timer(60, impatient.stop.set)).start()
    holes = []
    with pytest.raises(CancelledError), pool.open(Source(GOAL, "text"), Monitor(gone)):
        gone.set()
        with pool.open(Source(GOAL, name), impatient) as document:
            holes = [hole for command in document.commands() for hole in command.holes]
    alarm.cancel()
    pool.close()
    assert len(holes) == 1 and not impatient.stop.is_set()
