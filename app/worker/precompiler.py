"""Compiles the labs' kernels into the cache on disk, where the worker finds them when a lab is opened.

It is a process of its own at the lowest priority, so no request ever waits behind it.
"""

import logging
import multiprocessing
import os
import sys
import threading

from app.system import startup
from app.worker.process import lower_priority


def _end_with_the_window() -> None:
    window = multiprocessing.parent_process()
    assert window is not None
    window.join()
    os._exit(0)


def fill_cache() -> None:
    from compute.fast import kernel_cache

    if kernel_cache.is_filled():
        return
    from compute.lessons.rehearsal import Rehearsal, default_scenes

    Rehearsal().run(default_scenes())
    kernel_cache.mark_filled()
    startup.log.info("The kernels of every lab are compiled.")


def _serve() -> None:
    lower_priority(to_idle=True)
    threading.Thread(target=_end_with_the_window, daemon=True).start()
    startup.start_log()
    try:
        fill_cache()
    except Exception:
        logging.exception("The kernels could not be compiled in advance.")


def start_precompiler() -> None:
    """A release comes compiled, and needs none."""
    if getattr(sys, "frozen", False) or os.environ.get("SLOPEWISE_NO_PRECOMPILE") == "1":
        return
    context = multiprocessing.get_context("spawn")
    context.Process(target=_serve, name="slopewise-precompiler", daemon=True).start()
