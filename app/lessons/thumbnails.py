"""Small pictures of a lesson's steps, drawn out of sight while the window has nothing else to do."""

from dataclasses import replace

from PySide6.QtCore import QCoreApplication, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QPixmap

from app.export.handout import figure_mode
from app.export.studio import Studio
from app.view.tab import LabTab
from app.view.tabs import Tabs
from app.widgets import theme
from app.worker.link import WorkerLink
from compute.core import i18n
from compute.lessons.focus import INSPECTOR
from compute.lessons.lesson import Lesson, Step

STAGE = 880, 440  # As small as a stage can be with nothing crowded, so that its lines stay thick.
WIDTH = 280
LOOK_MS = 40


class Thumbnails(QObject):
    """They have a worker of their own, since a call such as the compiler's would hold up the lesson's."""

    drawn = Signal()

    def __init__(self, tabs: Tabs) -> None:
        super().__init__(tabs)
        self._tabs = tabs
        self._drawn_for: object = None
        self._pictures: dict[int, QPixmap] = {}
        self._wanted: dict[int, Step] = {}
        self._studio: Studio | None = None
        self._loaded: LabTab | None = None
        self._timer = QTimer(self, interval=LOOK_MS)
        self._timer.timeout.connect(self._work)
        if application := QCoreApplication.instance():
            application.aboutToQuit.connect(self.stop)

    @property
    def busy(self) -> bool:
        return bool(self._wanted)

    def of(self, lesson: Lesson, index: int) -> QPixmap | None:
        """None until it is drawn, and empty if there is no picture. A question is pictured as it is asked."""
        if (drawn_for := (lesson, theme.now.dark, i18n.language())) != self._drawn_for:
            self.stop()
            self._drawn_for, self._pictures = drawn_for, {}
        step = lesson.steps[index]
        if step.question and step.question.cover:
            return QPixmap()
        if index not in self._pictures:
            self._wanted[index] = step
            if not self._timer.isActive():
                self._timer.start()
        return self._pictures.get(index)

    def stop(self) -> None:
        self._timer.stop()
        self._wanted, self._loaded = {}, None
        if self._studio is not None:
            self._studio.clear()
            self._studio.link.close()
            self._studio.deleteLater()
            self._studio = None

    def _work(self) -> None:
        on_show = self._tabs.current
        if not self._wanted:
            self.stop()
        elif on_show.results.busy and self._studio is not None:
            self._studio.clear()  # It leaves the cores to the lesson, and starts again afterwards.
            self._loaded = None
        elif on_show.settled and not on_show.playback.playing:
            index, step = next(iter(self._wanted.items()))
            if self._loaded is None:
                self._loaded = self._load(step)
            elif self._loaded.settled:
                self._pictures[index] = self._picture(self._loaded)
                self._loaded = None
                del self._wanted[index]
                self.drawn.emit()

    def _load(self, step: Step) -> LabTab:
        if self._studio is None:
            link = WorkerLink()
            self._studio = Studio(link, (theme.now.px(STAGE[0]), theme.now.px(STAGE[1])), self._tabs)
            self._studio.destroyed.connect(link.close)
        question = step.question
        mode = figure_mode(step, answered=question is None)
        return self._studio.load(
            step.opening() if question else step.ending(),
            replace(
                mode,
                locked=True,
                concealed=question is not None and question.kind != "challenge",
                focus=mode.focus.model_copy(update={"hide": (*mode.focus.hide, INSPECTOR)}),
            ),
        )

    def _picture(self, tab: LabTab) -> QPixmap:
        if not tab.ready or tab.results.refusal:
            return QPixmap()
        width = round(theme.now.px(WIDTH) * theme.now.density)
        return tab.grab().scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
