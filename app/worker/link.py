"""The window's end of the pipe to the worker. A worker that dies or stalls is replaced and asked again."""

import itertools
import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing import connection

from PySide6.QtCore import QObject, QTimer, Signal

from app.worker.array_pipe import ArrayPipe
from app.worker.process import Advancing, Compiling, Reply, Request, WorkerProcess
from compute.core import i18n
from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.jobs import Job

MAX_DEATHS = 3  # A request that was open for this many deaths is taken to be their cause.
STALL_SECONDS = 2.0  # About as long as a new worker takes to be of use, so longer is not worth waiting.
WATCH_MS = 200


@dataclass
class _Open:
    request: Request
    on_reply: Callable[[Reply], None]
    worker: WorkerProcess
    deaths: int = 0


@dataclass
class _Step:
    """The update that a worker is computing."""

    request: Request | None  # None if it was cancelled before it began.
    started: float
    compiling: bool = False


class WorkerLink(QObject):
    """A long call, such as the compiler's, cannot be interrupted. So a stalled worker is killed once its job
    is no longer wanted. If only other tabs are waiting, it is left to its own tab and they get a new one.
    """

    compiling_changed = Signal()
    _received = Signal(object, object)

    def __init__(self, worker: WorkerProcess | None = None) -> None:
        super().__init__()
        self.compiling = False
        self._numbers = itertools.count()
        self._open: dict[int, _Open] = {}
        self._readers: dict[WorkerProcess, threading.Thread] = {}
        self._steps: dict[WorkerProcess, _Step] = {}
        self._reserved: dict[str, WorkerProcess] = {}  # The worker that is left to one tab, by that tab.
        self._closed = False
        self._sender = ThreadPoolExecutor(1)  # A full pipe blocks its writer.
        self._received.connect(self._deliver)
        self._watch = QTimer(self, interval=WATCH_MS, singleShot=True)
        self._watch.timeout.connect(self._check_workers)
        self._adopt(worker or WorkerProcess())

    def submit(self, jobs: Sequence[tuple[str, Job | None, Callable[[Reply], None]]]) -> None:
        """Ask for one tab's (slot, job, callback) triples, the most urgent first. No job cancels the slot."""
        if self._closed or not jobs:
            return
        requests = []
        for slot, job, on_reply in reversed(jobs):
            request = Request(slot, next(self._numbers), job, i18n.language())
            requests.append(request)
            worker = self._reserved.get(request.tab, self.worker)
            if job is None:
                self._forget(slot, before=request.number)
            else:
                self._open[request.number] = _Open(request, on_reply, worker)
        self._sender.submit(worker.pipe.send, requests)

    def close(self) -> None:
        self._closed = True
        self._open.clear()
        self._watch.stop()
        for worker in list(self._readers):
            self._end(worker)
        self._sender.shutdown()

    def _adopt(self, worker: WorkerProcess) -> None:
        self.worker = worker
        self._readers[worker] = threading.Thread(target=self._read, args=(worker,), daemon=True)
        self._readers[worker].start()

    def _end(self, worker: WorkerProcess) -> None:
        worker.process.kill()
        worker.process.join()
        self._readers.pop(worker).join()
        if sys.platform == "win32":
            worker.pipe.close()  # This cancels a long request that nobody will read.
        self._steps.pop(worker, None)
        self._reserved = {tab: other for tab, other in self._reserved.items() if other is not worker}

    def _read(self, worker: WorkerProcess) -> None:
        parcels = ArrayPipe(worker.pipe)
        with suppress(EOFError, OSError):
            # On Windows the pipe never ends if the worker dies before it has taken its own end from us.
            while worker.pipe in connection.wait([worker.pipe, worker.process.sentinel]):
                self._received.emit(worker, parcels.receive())
        self._received.emit(worker, None)

    def _forget(self, slot: str, before: int) -> None:
        self._open = {n: item for n, item in self._open.items() if item.request.slot != slot or n >= before}

    def _deliver(self, worker: WorkerProcess, message: Reply | Advancing | Compiling | None) -> None:
        if worker not in self._readers:
            return
        if message is None:
            self._replace(worker, died=True)
        elif isinstance(message, Advancing):
            item = self._open.get(message.number)
            self._steps[worker] = _Step(item.request if item else None, time.monotonic())
            if not self._watch.isActive():
                self._watch.start()
        elif isinstance(message, Reply):
            self._steps.pop(worker, None)
            self._answer(worker, message)
        elif worker in self._steps:
            self._steps[worker].compiling = True
        self._tell_of_compiling()

    def _tell_of_compiling(self) -> None:
        if self.compiling != any(step.compiling for step in self._steps.values()):
            self.compiling = not self.compiling
            self.compiling_changed.emit()

    def _answer(self, worker: WorkerProcess, reply: Reply) -> None:
        if (item := self._open.get(reply.number)) and item.worker is worker:
            self._forget(item.request.slot, before=reply.number + (reply.update is None))
            item.on_reply(reply)

    def _newest(self, worker: WorkerProcess) -> dict[str, _Open]:
        """Its newest request in each slot."""
        return {item.request.slot: item for item in self._open.values() if item.worker is worker}

    def _check_workers(self) -> None:
        for worker in list(self._reserved.values()):
            if not self._newest(worker):
                self._end(worker)
        for worker, step in list(self._steps.items()):
            if worker in self._readers and time.monotonic() - step.started > STALL_SECONDS:
                self._relieve(worker, step)
        self._tell_of_compiling()
        if self._steps or self._reserved:
            self._watch.start()

    def _relieve(self, worker: WorkerProcess, step: _Step) -> None:
        newest, stalled = self._newest(worker), step.request
        if stalled is None or stalled.slot not in newest or not _serves(step, newest[stalled.slot].request):
            self._replace(worker, died=False)
            return
        others = [item.request for item in newest.values() if item.request.tab != stalled.tab]
        if any(request.number > stalled.number for request in others):
            cancels = [Request(request.slot, request.number, None) for request in others]
            self._sender.submit(worker.pipe.send, cancels)
            for earlier in list(self._reserved.values()):
                self._end(earlier)
            self._reserved = {stalled.tab: worker}
            self._adopt(WorkerProcess())
            self._ask_again([item for item in self._open.values() if item.request.tab != stalled.tab])

    def _replace(self, worker: WorkerProcess, died: bool) -> None:
        self._end(worker)
        if worker is self.worker:
            self._adopt(WorkerProcess())
        for item in self._newest(worker).values():
            item.deaths += died
            if item.deaths >= MAX_DEATHS:
                message = _(
                    "Computing this scene keeps failing, perhaps for lack of memory. Try smaller sizes."
                )
                self._answer(worker, Reply(item.request.number, refusal=Refusal(message)))
        self._ask_again([item for item in self._open.values() if item.worker is worker])

    def _ask_again(self, items: list[_Open]) -> None:
        newest = sorted({item.request.slot: item for item in items}.values(), key=lambda i: i.request.number)
        for item in newest:
            item.worker = self.worker
            self._forget(item.request.slot, before=item.request.number)
        self._sender.submit(self.worker.pipe.send, [item.request for item in newest])


def _serves(step: _Step, request: Request) -> bool:
    """Whether the step is of use to this request. The same job with other inputs needs the same kernels."""
    assert step.request and step.request.job and request.job
    same_job = step.request.job.function == request.job.function
    return step.request is request or (step.compiling and same_job)
