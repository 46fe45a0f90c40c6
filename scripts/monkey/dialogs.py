"""Answers the dialogs that hold up the window."""

import time
from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QDrag
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QLineEdit, QMessageBox, QProgressDialog

from app.export.preview import Preview
from scripts.monkey.hands import Hands

PATIENCE = 0, 0.3, 10, 10  # Seconds before a wait is cancelled.


class Dialogs(QObject):
    def __init__(self, hands: Hands, scratch: Path) -> None:
        super().__init__(hands.window)
        self._hands, self._random, self._scratch = hands, hands.random, scratch
        self._saved = 0
        self.timer = QTimer(self, interval=40)
        # A timer does not fire while its slot runs, and an answer may open another dialog.
        self.timer.timeout.connect(lambda: QTimer.singleShot(0, self, self._answer))

    def _answer(self) -> None:
        QDrag.cancel()  # Dragging selected text would wait for a real mouse.
        if not isinstance(dialog := QApplication.activeModalWidget(), QDialog):
            return
        if (deadline := dialog.property("deadline")) is None:
            dialog.setProperty("deadline", deadline := time.monotonic() + self._random.choice(PATIENCE))
            self._hands.watch.count(type(dialog).__name__)
        patient = time.monotonic() < deadline
        if isinstance(dialog, QProgressDialog):
            if not patient:
                dialog.close()
        elif isinstance(dialog, QMessageBox):
            self._random.choice(dialog.buttons()).click()
        elif isinstance(dialog, QFileDialog):
            self._choose_file(dialog)
        elif isinstance(dialog, Preview) and patient and dialog.proof.image.isNull():
            pass
        elif self._random.random() < 0.7:
            self._random.choice([self._hands.button, self._hands.type, self._hands.choose])(dialog)
        else:
            dialog.done(self._random.randint(0, 1))

    def _choose_file(self, dialog: QFileDialog) -> None:
        """Random input never reaches a file dialog: it is cancelled, or given a scratch path."""
        if self._random.random() < 0.2:
            dialog.reject()
            return
        if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            self._saved += 1
            path = self._scratch / f"saved-{self._saved % 5}"
            dialog.selectNameFilter(self._random.choice(dialog.nameFilters()))
        else:
            wants_folder = dialog.fileMode() == QFileDialog.FileMode.Directory
            paths = [path for path in sorted(self._scratch.iterdir()) if path.is_dir() == wants_folder]
            suited = [path for path in paths if f"*{path.suffix}" in dialog.selectedNameFilter()]
            path = self._random.choice(self._random.choice([suited, suited, paths]) or paths)
        self._hands.watch.note(path.name)
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
        dialog.findChildren(QLineEdit, "fileNameEdit")[0].setText(str(path))
        dialog.accept()
