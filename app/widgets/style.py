"""Dresses Qt's own widgets in the theme."""

from PySide6.QtGui import QColor, QPalette, QPixmapCache
from PySide6.QtWidgets import QApplication

from app.widgets import theme
from app.widgets.theme import Theme


def _sheet(look: Theme) -> str:
    px = look.px
    wash = look.tint(look.accent).name()
    box = f"background: {look.paper}; border: 1px solid {look.border}; border-radius: {px(6)}px;"
    return f"""
    QLabel[role=muted] {{ color: {look.muted}; font-size: {px(14)}px; }}
    QLabel[role=small] {{ color: {look.muted}; font-size: {px(13)}px; }}
    QLabel[role=small]:disabled {{ color: {look.faint}; }}
    QLabel[role=heading] {{ color: {look.ink}; font-size: {px(14)}px; font-weight: 600; }}
    QLabel[role=error] {{ color: {look.bad}; font-size: {px(13)}px; }}
    QLabel[role=good] {{ color: {look.good}; font-size: {px(13)}px; }}
    QLabel[role=waiting] {{ color: {look.muted}; background: {look.paper}; font-size: {px(19)}px; }}
    #band {{ background: {look.paper}; border-top: 2px solid {look.accent}; }}
    #band[beside=true] {{ border-top: none; border-left: 2px solid {look.accent}; }}
    #inspector, #bar, QMenuBar {{ background: {look.panel}; }}
    QMenuBar, QMenu {{ font-size: {px(13)}px; }}
    QMenuBar::item:selected {{ background: {wash}; color: {look.ink}; }}
    #card {{ {box} }}
    #editor {{ background: {look.panel}; border-right: 1px solid {look.border}; }}
    #editor QCheckBox {{ font-size: {px(14)}px; }}
    #editor QCheckBox::indicator {{ {box} border-color: {look.faint}; border-radius: {px(3)}px;
                                    width: {px(15)}px; height: {px(15)}px; }}
    #editor QCheckBox::indicator:checked {{ background: {look.accent}; }}
    #editor QCheckBox::indicator:focus {{ border-color: {look.ink}; }}
    #drawer {{ background: {look.paper}; border-left: 1px solid {look.border}; }}
    #notice {{ {box} border-width: 2px; }}
    QToolTip {{ {box} color: {look.ink}; font-size: {px(14)}px; padding: {px(4)}px; border-radius: 0; }}
    QLineEdit, QPlainTextEdit, QSpinBox {{ {box} padding: {px(2)}px {px(5)}px; font-size: {px(14)}px; }}
    #rule {{ font-size: {px(16)}px; }}
    QLineEdit[refused=true] {{ border-color: {look.bad}; color: {look.bad}; }}
    QComboBox {{ {box} padding: {px(5)}px {px(2)}px {px(5)}px {px(8)}px; font-size: {px(14)}px;
                 combobox-popup: 0; }}
    Menu::drop-down {{ border: none; width: {px(22)}px; }}
    QComboBox QAbstractItemView {{ background: {look.paper}; border: 1px solid {look.border};
                                   selection-background-color: {wash}; selection-color: {look.ink}; }}
    QPushButton {{ {box} padding: {px(5)}px {px(8)}px; font-size: {px(14)}px; }}
    QToolButton {{ border: 1px solid transparent; border-radius: {px(6)}px; background: transparent; }}
    QPushButton:hover, QToolButton:hover, QPushButton:checked {{ background: {wash}; }}
    QPushButton:disabled {{ color: {look.faint}; }}
    QPushButton[role=primary], QToolButton[role=primary] {{
        background: {look.accent}; color: {look.paper}; border-color: {look.accent}; }}
    QPushButton[role=primary]:disabled, QToolButton[role=primary]:disabled {{
        background: {look.border}; border-color: {look.border}; }}
    QPushButton[role=link] {{ color: {look.accent}; background: transparent; border-color: transparent;
                              padding: {px(2)}px {px(4)}px; }}
    QPushButton[role=fold] {{ background: transparent; border-color: transparent; padding: 0;
                              text-align: left; }}
    QPushButton[role=view] {{ color: {look.muted}; border-color: transparent; border-radius: {px(12)}px;
                              padding: {px(4)}px {px(11)}px; }}
    QPushButton[role=view]:checked {{ color: {look.accent}; }}
    QPushButton[role=tab] {{ color: {look.muted}; background: transparent; border: none; border-radius: 0;
        border-bottom: {px(3)}px solid transparent; font-size: {px(16)}px;
        padding: {px(6)}px {px(3)}px; }}
    QPushButton[role=tab]:hover {{ color: {look.ink}; }}
    QPushButton[role=tab]:checked {{ color: {look.accent}; border-bottom-color: {look.accent}; }}
    QSpinBox:focus {{ border-color: {look.ink}; }}
    QPushButton:focus, QToolButton:focus, QComboBox:focus, QLineEdit:focus {{ border-color: {look.ink}; }}
    QSlider {{ min-height: {px(20)}px; }}
    QSlider::groove:horizontal {{ height: {px(4)}px; background: {look.border}; border-radius: {px(2)}px; }}
    QSlider::sub-page:horizontal {{ background: {look.accent}; border-radius: {px(2)}px; }}
    QSlider::handle:horizontal {{ background: {look.accent}; width: {px(4) + 2 * px(6)}px;
                                  margin: -{px(6)}px 0; border-radius: {px(4) // 2 + px(6)}px; }}
    QSlider::handle:horizontal:focus {{ background: {look.ink}; }}
    QSlider::handle:horizontal:disabled, QSlider::sub-page:horizontal:disabled {{ background: {look.faint}; }}
    QScrollBar:vertical {{ background: {look.panel}; width: {px(9)}px; }}
    QScrollBar::handle:vertical {{ background: {look.faint}; border-radius: {px(3)}px; margin: 1px;
                                   min-height: {px(30)}px; }}
    QScrollBar:horizontal {{ background: {look.panel}; }}
    QScrollBar::handle:horizontal {{ background: {look.faint}; border-radius: {px(4)}px; margin: 1px;
                                     min-width: {px(30)}px; }}
    QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
    QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
    """


def apply_theme(application: QApplication, look: Theme) -> None:
    theme.now = look
    role = QPalette.ColorRole
    palette = QPalette(QColor(look.panel), QColor(look.paper))
    for colour, roles in (
        (look.paper, (role.Window, role.Base, role.ToolTipBase, role.HighlightedText)),
        (look.ink, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (look.accent, (role.Highlight, role.Link, role.Accent)),
        (look.muted, (role.PlaceholderText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(look.faint))
    QPixmapCache.clear()  # Icons are kept by palette, so the old ones would never be asked for again.
    application.setPalette(palette)
    application.setFont(look.font(15))
    application.setStyleSheet(_sheet(look))
