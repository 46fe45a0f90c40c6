import os
import subprocess
import sys
import time

import pytest

from app.system.waiting import wait, wait_until
from app.worker.link import WorkerLink
from app.worker.process import MOST_COMPILED, Request, Scheduler
from compute.core.errors import Refusal
from compute.core.jobs import Job


def job(name, **inputs):
    return Job(name, f"tests.app.worker.sample_jobs:{name}", inputs)


def drained(scheduler):
    replies = []
    while not scheduler.idle:
        replies.append(scheduler.advance())
    return [(reply.number, reply.update and reply.update.value) for reply in replies]


def test_the_newest_request_goes_first_and_the_others_resume():
    scheduler = Scheduler()
    scheduler.take(Request("map", 1, job("count", to=2)))
    assert scheduler.advance().update.value == 0
    scheduler.take(Request("path", 2, job("count", to=1)))
    assert drained(scheduler) == [(2, 0), (2, None), (1, 1), (1, None)]


def test_only_the_newest_waiting_request_replaces_a_running_one():
    scheduler = Scheduler()
    scheduler.take(Request("map", 1, job("count", to=100)))
    scheduler.advance()
    scheduler.take(Request("map", 2, job("count", to=100)))
    scheduler.take(Request("map", 3, job("count", to=1)))
    assert drained(scheduler) == [(3, 0), (3, None)]


def test_a_running_request_shows_something_before_it_is_replaced(monkeypatch):
    monkeypatch.setattr("app.worker.process.PATIENCE_SECONDS", 1e9)
    scheduler = Scheduler()
    scheduler.take(Request("map", 1, job("slow_to_show")))
    scheduler.advance()
    scheduler.take(Request("map", 2, job("count", to=1)))
    assert drained(scheduler) == [(1, "shown"), (2, 0), (2, None)]


def test_a_cancelled_request_stops():
    scheduler = Scheduler()
    scheduler.take(Request("map", 1, job("count", to=100)))
    scheduler.advance()
    scheduler.take(Request("map", 2, None))
    assert scheduler.idle


def test_refusals_and_faults_end_only_their_own_request():
    scheduler = Scheduler()
    for number, name in enumerate(["refuse", "fail"]):
        scheduler.take(Request(name, number, job(name)))
    assert "ZeroDivisionError" in scheduler.advance().crash
    assert scheduler.advance().refusal.key == "steps"
    assert scheduler.idle


@pytest.fixture
def own_link(qapp):
    link = WorkerLink()
    yield link
    link.close()


def ask(link, slot, work):
    replies = []
    link.submit([(slot, work, replies.append)])
    return replies


def test_a_killed_worker_is_replaced_and_asked_again(own_link, tmp_path):
    replies = ask(own_link, "a", job("wait_for", path=tmp_path / "go"))
    wait_until(lambda: replies)
    first = own_link.worker
    first.process.kill()
    wait_until(lambda: own_link.worker is not first)
    (tmp_path / "go").touch()
    wait_until(lambda: replies[-1].update is None)
    assert replies[-2].update.value == "gone"


def test_a_worker_full_of_formulas_finishes_its_work_and_is_then_replaced(own_link):
    first = own_link.worker
    worn = ask(own_link, "a", job("wear_out", count=MOST_COMPILED))
    wait_until(lambda: worn and worn[-1].update is None)
    assert own_link.worker is first
    wait_until(lambda: own_link.worker is not first, 60)
    assert first.process.exitcode == 0
    after = ask(own_link, "b", job("count", to=1))
    wait_until(lambda: after)
    assert after[0].update.value == 0


def test_a_job_that_always_kills_the_worker_is_given_up(own_link):
    replies = ask(own_link, "a", job("die"))
    wait_until(lambda: replies)
    assert isinstance(replies[0].refusal, Refusal)
    after = ask(own_link, "b", job("count", to=1))
    wait_until(lambda: after)
    assert after[0].update.value == 0
    wait(0)


@pytest.fixture
def stall(own_link, tmp_path):
    def stall(slot, **inputs):
        started = tmp_path / slot.replace("/", "-")
        replies = ask(own_link, slot, job("stall", started=started, until=tmp_path / "go", **inputs))
        wait_until(started.exists, 60)
        return replies, own_link.worker

    return stall


@pytest.mark.parametrize("compiling", [False, True])
@pytest.mark.parametrize("instead", [None, job("count", to=1)], ids=["cancelled", "replaced"])
def test_a_job_is_stopped_in_the_middle_of_a_long_call(own_link, stall, instead, compiling):
    _replies, first = stall("race/paths", compiling=compiling)
    after = ask(own_link, "race/paths", instead)
    wait_until(lambda: not first.process.is_alive() and (after or instead is None), 60)
    assert not own_link.compiling


def test_other_tabs_overtake_a_long_call_which_still_finishes(own_link, stall, tmp_path):
    slow, first = stall("race/paths", compiling=True)
    quick = ask(own_link, "softmax/runs", job("count", to=1))
    wait_until(lambda: len(quick) == 2, 60)
    (tmp_path / "go").touch()
    wait_until(lambda: not first.process.is_alive(), 60)
    assert [reply.update and reply.update.value for reply in (*quick, *slow)] == [
        0,
        None,
        first.process.pid,
        None,
    ]


def test_many_stalled_tabs_share_two_workers_and_all_finish(own_link, stall, tmp_path):
    stalled = [stall(f"{tab}/job") for tab in "abc"]
    assert [worker.process.is_alive() for _replies, worker in stalled] == [False, True, True]
    (tmp_path / "go").touch()
    wait_until(lambda: all(len(replies) == 2 for replies, _worker in stalled), 60)


def test_new_inputs_do_not_restart_the_compiling_that_they_need(own_link, stall, tmp_path):
    _replies, first = stall("race/paths", compiling=True)
    newer = ask(own_link, "race/paths", job("stall", started=tmp_path / "newer", until=tmp_path / "go"))
    other = ask(own_link, "softmax/runs", job("count", to=1))
    wait_until(lambda: other, 60)  # By now the stall has been noticed.
    (tmp_path / "go").touch()
    wait_until(lambda: newer, 60)
    assert newer[0].update.value == first.process.pid


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_worker_goes_when_the_window_is_killed():
    script = "from app.worker.process import *\n"
    script += "w = WorkerProcess(); print(w.process.pid, flush=True); time.sleep(600)"
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as window:
        worker = int(window.stdout.readline())
        window.kill()

    def running():
        try:
            with os.fdopen(os.open(f"/proc/{worker}/stat", os.O_RDONLY)) as stat:
                return stat.read().split()[2] != "Z"
        except OSError:
            return False

    deadline = time.monotonic() + 120
    while running() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not running()
