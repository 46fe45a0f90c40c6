"""The process that runs jobs, so that neither computing nor compiling can stall the window."""

import ctypes
import logging
import multiprocessing
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from typing import Any

from app.system import startup
from app.worker.array_pipe import ArrayPipe
from compute.core import i18n
from compute.core.errors import Refusal
from compute.core.jobs import Job, Update
from compute.core.threads import leave_the_cores_to_numba

# A newer request waits this long for the running one to show something, or a drag would draw nothing.
PATIENCE_SECONDS = 0.05
# Numba never unloads a formula's machine code, about 0.4 MB. After this many, a quiet spell ends the worker,
# and the window starts another.
MOST_COMPILED = 300
QUIET_SECONDS = 5


@dataclass(frozen=True)
class Request:
    slot: str  # A request replaces the older ones in its slot.
    number: int
    job: Job | None  # None only cancels.
    language: str = "en"

    @property
    def tab(self) -> str:
        """A slot is named "tab/job"."""
        return self.slot.partition("/")[0]


@dataclass(frozen=True)
class Reply:
    number: int
    update: Update[Any] | None = None  # None ends the request.
    refusal: Refusal | None = None
    crash: str = ""  # The traceback of a fault in the job itself.


@dataclass(frozen=True)
class Advancing:
    """Sent before each update is computed, so that the window knows which job holds up the others."""

    number: int


@dataclass(frozen=True)
class Compiling:
    """Sent when a job has to wait for the compiler. The next reply ends the wait."""


@dataclass
class _Run:
    request: Request
    updates: Iterator[Update[Any]]
    started: float = field(default_factory=time.monotonic)
    has_shown: bool = False


class Scheduler:
    """Advances the newest request first, one update at a time, and then resumes the others."""

    def __init__(self, announce: Callable[[Advancing], None] = lambda _message: None) -> None:
        self._announce = announce
        self._newest: dict[str, Request] = {}
        self._running: dict[str, _Run] = {}

    @property
    def idle(self) -> bool:
        return not self._newest

    def take(self, request: Request) -> None:
        self._newest.pop(request.slot, None)
        if request.job is None:
            self._running.pop(request.slot, None)
        else:
            self._newest[request.slot] = request

    def advance(self) -> Reply:
        slot, newest = next(reversed(self._newest.items()))
        run = self._running.get(slot)
        if run is None or (
            run.request is not newest and (run.has_shown or time.monotonic() - run.started > PATIENCE_SECONDS)
        ):
            assert newest.job is not None
            run = self._running[slot] = _Run(newest, newest.job.updates())
        if run.request.language != i18n.language():
            i18n.set_language(run.request.language)
        number = run.request.number
        self._announce(Advancing(number))
        try:
            reply = Reply(number, next(run.updates, None))
        except Refusal as refusal:
            reply = Reply(number, refusal=refusal)
        except Exception:
            reply = Reply(number, crash=traceback.format_exc())
        if reply.update is None:
            del self._running[slot]
            if run.request is newest:
                del self._newest[slot]
        elif reply.update.value is not None:
            run.has_shown = True
        return reply


def lower_priority(to_idle: bool = False) -> None:
    if sys.platform == "win32":
        this_process, below_normal, idle = ctypes.c_void_p(-1), 0x4000, 0x40
        ctypes.windll.kernel32.SetPriorityClass(this_process, idle if to_idle else below_normal)
    else:
        os.nice(19 if to_idle else 5)


def _listen(pipe: Any, inbox: SimpleQueue[list[Request]]) -> None:
    try:
        while True:
            inbox.put(pipe.recv())
    except (EOFError, OSError):
        os._exit(0)  # The window has gone, however it went.


def _worn_out() -> bool:
    compiler = sys.modules.get("compute.formula.compiled")
    return compiler is not None and len(compiler.COMPILED) >= MOST_COMPILED


def _serve(pipe: Any) -> None:
    lower_priority()
    leave_the_cores_to_numba()
    inbox: SimpleQueue[list[Request]] = SimpleQueue()
    threading.Thread(target=_listen, args=(pipe, inbox), daemon=True).start()
    parcels = ArrayPipe(pipe)
    sending = threading.Lock()  # A job may compile on threads of its own.

    def send(message: Reply | Advancing | Compiling) -> None:
        with sending:
            try:
                parcels.send(message)
            except OSError:
                os._exit(0)

    startup.start_log()
    try:
        from compute.fast.kernels import on_compile

        on_compile(lambda: send(Compiling()))
    except Exception:
        # Jobs will then fail one by one with the same cause, which the window shows.
        logging.exception("Numba could not be loaded.")
    scheduler = Scheduler(send)
    with suppress(Empty):
        while True:
            while scheduler.idle or not inbox.empty():
                for request in inbox.get(timeout=QUIET_SECONDS if _worn_out() else None):
                    scheduler.take(request)
            send(scheduler.advance())
    os._exit(0)


class WorkerProcess:
    """Starts at once, so that it can load Numba while the window loads Qt."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, far_end = context.Pipe()
        self.process = context.Process(target=_serve, args=(far_end,), name="slopewise-worker", daemon=True)
        self.process.start()
        far_end.close()
