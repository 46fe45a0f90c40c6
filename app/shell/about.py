"""The About box: the version, the credit and the licences."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import (
    QDialog,
    QHBoxLayout,
    QLabel,
    QListWidget,
    QPlainTextEdit,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from app import __version__
from app.shell.licences import licences
from app.system import startup
from app.widgets import theme
from app.widgets.text.labels import label
from compute.core.i18n import _


class About(QDialog):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        px = theme.now.px
        self.setWindowTitle(_("About Slopewise"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(min(px(980), window.width()), min(px(620), window.height()))
        column = QVBoxLayout(self)
        column.setContentsMargins(px(20), px(16), px(20), px(16))
        column.setSpacing(px(10))
        column.addLayout(self._heading())
        column.addWidget(label(_("Licences"), "heading"))
        column.addLayout(self._licences(), 1)
        column.addLayout(self._footer())

    def _heading(self) -> QHBoxLayout:
        icon = QLabel()
        icon.setPixmap(self.windowIcon().pixmap(theme.now.px(96)))
        name = label(f"Slopewise {__version__}")
        name.setFont(theme.now.font(24, bold=True))
        credit = _(
            "It follows a lecture of Hung-yi Lee's Machine Learning course at National Taiwan University. "
            "Slopewise is an independent work, not a part of that course."
        )
        words = QVBoxLayout()
        words.setSpacing(theme.now.px(2))
        for line in name, label(_("See how neural networks are trained.")), label(credit, "muted"):
            words.addWidget(line)
        row = QHBoxLayout()
        row.addWidget(icon)
        row.addLayout(words, 1)
        return row

    def _licences(self) -> QHBoxLayout:
        texts = licences()
        self.text = QPlainTextEdit(readOnly=True)
        self.text.setAccessibleName(_("Licence text"))
        self.text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.titles = QListWidget()
        self.titles.setAccessibleName(_("Licences"))
        self.titles.setFixedWidth(theme.now.px(220))
        self.titles.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.titles.addItems(list(texts))
        self.titles.currentTextChanged.connect(lambda title: self.text.setPlainText(texts[title]))
        self.titles.setCurrentRow(0)
        row = QHBoxLayout()
        row.addWidget(self.titles)
        row.addWidget(self.text, 1)
        return row

    def _footer(self) -> QHBoxLayout:
        log = label(_("The log is in {file}").format(file=startup.log_file()), "small")
        log.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        close = QPushButton(_("Close"))
        close.clicked.connect(self.accept)
        row = QHBoxLayout()
        row.addWidget(log, 1)
        row.addWidget(close)
        return row


def show_about(window: QWidget) -> About:
    about = About(window)
    about.show()
    return about
