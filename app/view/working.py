"""Runs a long job in the worker, behind a progress bar with a Cancel button."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressBar, QProgressDialog, QWidget

from app.worker.link import WorkerLink
from app.worker.process import Reply
from compute.core.errors import internal_error
from compute.core.i18n import _
from compute.core.jobs import Job, T


def progress_dialog(text: str, parent: QWidget) -> QProgressDialog:
    """It counts to 100, and is modal, so that the scene holds still meanwhile."""
    dialog = QProgressDialog(text, _("Cancel"), 0, 100, parent)
    dialog.setWindowTitle("Slopewise")
    dialog.setWindowModality(Qt.WindowModality.WindowModal)
    return dialog


def result_of(job: Job[T], text: str, link: WorkerLink, parent: QWidget) -> T | None:
    """None if it was cancelled. A job that is refused raises its `Refusal`."""
    dialog = progress_dialog(text, parent)
    dialog.setAutoReset(False)
    # The dialog's own setValue would run the event loop, and so take the next reply before this one.
    dialog.setBar(bar := QProgressBar(dialog))
    slot, replies = f"awaited/{job.name}", list[Reply]()

    def take(reply: Reply) -> None:
        if reply.update is None or reply.update.value is not None:
            replies.append(reply)
        if reply.update is None:
            dialog.accept()
        else:
            bar.setValue(int(100 * reply.update.progress))

    link.submit([(slot, job, take)])
    dialog.exec()
    dialog.deleteLater()
    if not replies or replies[-1].update is not None:
        link.submit([(slot, None, take)])
        return None
    if replies[-1].refusal or replies[-1].crash:
        raise replies[-1].refusal or internal_error(replies[-1].crash)
    assert replies[-2].update is not None
    return replies[-2].update.applied_to(None)
