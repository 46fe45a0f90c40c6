"""What Qt does differently on macOS, and on a Chinese desktop."""

import os
import subprocess
import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QFont, QFontDatabase, QInputMethodEvent, QTextLayout
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit, QWidget

from app.shell.help import show_keys
from app.system import keyboard, typeface
from app.system.application import application

Role = QAction.MenuRole


@pytest.fixture
def on_mac(monkeypatch):
    monkeypatch.setattr(keyboard, "ON_MAC", True)


def commands(window):
    """Those directly in the menus, which are all that macOS looks at."""
    for title in window.menuBar().actions():
        title.menu().aboutToShow.emit()
        yield from (each for each in title.menu().actions() if not (each.isSeparator() or each.menu()))


def test_macos_guesses_no_commands_role_from_its_text(open_lab):
    roles = {each.text(): each.menuRole() for each in commands(open_lab("softmax").window)}
    special = {text: role for text, role in roles.items() if role != Role.NoRole}
    assert special == {"&Quit": Role.QuitRole, "&About Slopewise": Role.AboutRole}


def test_on_macos_no_menu_text_becomes_a_shortcut(open_lab, on_mac):
    texts = [each.text() for each in commands(open_lab("softmax").window)]
    assert "Play or pause (Space)" in texts
    assert [text for text in texts if "\t" in text] == []


def test_on_macos_no_text_names_the_ctrl_key(open_lab, on_mac):
    window = open_lab("race").window
    show_keys(window)
    window.lessons.edit()
    texts = [each.text() for each in window.findChildren(QLabel)]
    texts += [each.toolTip() + each.accessibleDescription() for each in window.findChildren(QWidget)]
    assert {"⌘K", "⇧⌘H"} <= set(texts)
    assert [text for text in texts if "Ctrl" in text] == []


def test_tab_reaches_buttons_and_sliders_whatever_the_system_prefers(open_lab, qapp):
    qapp.styleHints().setTabFocusBehavior(Qt.TabFocusBehavior.TabFocusTextControls)  # A Mac's default.
    application()
    driver, reached = open_lab("race"), set()
    for _press in range(100):
        driver.press("Tab", settle=False)
        reached.add(QApplication.focusWidget())
    assert {driver.control("steps").slider, driver.window.bar.buttons["batches"]} <= reached


def test_qt_knows_the_launcher_and_the_file_so_that_macos_does_not_open_them_again(tmp_path):
    launcher = tmp_path / "launcher"
    launcher.write_text("from app.system.application import application; print(*application().arguments())")
    output = subprocess.check_output([sys.executable, launcher, "a.slopewise", "-reverse"], text=True)
    assert str(launcher) in output
    assert "a.slopewise" in output


@pytest.mark.parametrize(
    ("environment", "redirected"),
    [
        ({"QT_IM_MODULE": "fcitx"}, True),
        ({"QT_IM_MODULE": "fcitx5", "WAYLAND_DISPLAY": "wayland-0"}, True),
        ({"XMODIFIERS": "@im=fcitx"}, True),
        ({"XMODIFIERS": "@im=fcitx", "WAYLAND_DISPLAY": "wayland-0"}, False),
        ({"XMODIFIERS": "@im=fcitx", "QT_IM_MODULE": "compose"}, False),
        ({}, False),
    ],
)
def test_fcitx_is_reached_as_ibus(environment, redirected):
    expected = environment | ({"QT_IM_MODULE": "ibus", "IBUS_USE_PORTAL": "1"} if redirected else {})
    keyboard.reach_fcitx(environment)
    assert environment == expected


def typefaces_of(text, font):
    layout = QTextLayout(text, font)
    layout.beginLayout()
    layout.createLine()
    layout.endLayout()
    return {run.rawFont().familyName() for run in layout.glyphRuns()}


def test_an_exponent_is_in_one_typeface_on_a_chinese_desktop(qapp):
    if not QFontDatabase.hasFamily("Noto Sans CJK SC"):
        pytest.skip("needs a Chinese typeface")
    chinese = QFont("Noto Sans CJK SC")
    assert len(typefaces_of("10⁻¹⁹", chinese)) == 2
    assert len(typefaces_of("10⁻¹⁹", typeface.with_small_digits(chinese))) == 1
    assert typefaces_of("损失", typeface.with_small_digits(chinese)) == {"Noto Sans CJK SC"}


@pytest.mark.skipif(sys.platform != "linux", reason="chooses the typeface through fontconfig")
def test_the_theme_keeps_that_typeface():
    program = """
from app.system.application import application
from app.widgets import style, theme
from PySide6.QtGui import QRawFont
style.apply_theme(application(), theme.LIGHT)
assert QRawFont.fromFont(theme.now.font()).supportsCharacter(ord("⁹"))
"""
    chinese = {"FC_LANG": "zh-cn", "LC_ALL": "zh_CN.UTF-8"}
    subprocess.run([sys.executable, "-c", program], env=os.environ | chinese, check=True)


def test_a_number_from_a_chinese_input_method_is_taken_and_a_wrong_one_keeps_the_focus(open_lab):
    driver = open_lab("softmax")
    field = driver.control("steps").findChild(QLineEdit)
    for text in "１。２e２", "零":
        driver.click(field)
        field.selectAll()
        (event := QInputMethodEvent()).setCommitString(text)
        QApplication.sendEvent(field, event)
        driver.press("Return")
        assert driver.scene.steps == 120
    assert field.hasFocus()
