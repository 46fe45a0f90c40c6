"""One titled picture on the stage."""

from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from app.widgets import theme
from app.widgets.controls.icons import icon_button
from app.widgets.text.labels import FittedText
from compute.core.i18n import _


class Panel(QWidget):
    def __init__(
        self, name: str, title: str, content: QWidget, pinned: bool, hint: str, hintless: bool
    ) -> None:
        super().__init__()
        self.name, self.content, self.pinned = name, content, pinned
        self.wanted = True
        self._hintless = hintless
        self.title = FittedText(size=15, lines=1, colour=theme.now.muted, may_wrap=True)
        self.enlarge = icon_button("enlarge", _("Enlarge this panel, or restore it"), 22)
        self.enlarge.setProperty("tool", True)
        self._header = QWidget()
        self._tools = QHBoxLayout(self._header)
        self._tools.setContentsMargins(0, 0, 0, 0)
        self._tools.setSpacing(theme.now.px(4))
        self._tools.addWidget(self.title, 1)
        self._tools.addWidget(self.enlarge)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(theme.now.px(2))
        column.addWidget(self._header)
        column.addWidget(content, 1)
        self.enlarge.setVisible(not pinned)
        self.set_title(title, hint)
        # The grid's stretch factors alone share out the room, whatever the content would like.
        down = QSizePolicy.Policy.Maximum if pinned else QSizePolicy.Policy.Ignored
        self.setSizePolicy(QSizePolicy.Policy.Ignored, down)

    def set_title(self, title: str, hint: str = "") -> None:
        """A `hint` says what to do with the mouse. Exports leave it out, and so does a locked picture."""
        hint = "" if self._hintless else hint
        self.plain_title = title
        self.title.set_text(_("{title}: {hint}").format(title=title, hint=hint) if hint else title)
        self._header.setVisible(bool(title))
        if title and not self.content.accessibleName():
            self.content.setAccessibleName(title)

    def add_tool(self, widget: QWidget) -> None:
        """A small control beside the title. Exports leave it out."""
        widget.setProperty("tool", True)
        self._tools.insertWidget(self._tools.count() - 1, widget)
