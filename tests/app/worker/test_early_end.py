"""A worker that is ended before it has started."""

import multiprocessing
import threading

from app.worker.link import WorkerLink
from app.worker.process import WorkerProcess


def test_the_link_closes_though_the_pipe_stays_open_as_it_does_on_windows(qapp):
    worker = WorkerProcess()
    worker.pipe, far_end = multiprocessing.Pipe()
    link = WorkerLink(worker)
    rescue = threading.Timer(60, far_end.close)
    rescue.start()
    link.close()
    assert not far_end.closed
    rescue.cancel()
