"""No save replaces a file unasked."""

import os
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from app.document import preferences
from app.shell import export_commands as commands
from app.system.waiting import wait_until
from compute.lessons.lesson import Lesson, Step, load


@pytest.fixture
def driver(open_lab, monkeypatch):
    """Its file dialog is like GTK's: any suffix would come only after the check for an existing file."""
    plain = QFileDialog.exec

    def unchecked(dialog):
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
        dialog.filterSelected.emit("")
        return plain(dialog)

    monkeypatch.setattr(QFileDialog, "exec", unchecked)
    return open_lab("softmax")


def test_a_name_typed_without_its_suffix_replaces_nothing_unasked(driver, answering, tmp_path):
    (old := tmp_path / "race.slopewise").write_text("old")
    questions = answering(tmp_path / "race", "Cancel", tmp_path / "other")
    driver.press("Ctrl+S")
    assert "race.slopewise already exists" in questions[0]
    assert (old.read_text(), load(tmp_path / "other.slopewise")) == ("old", driver.scene)
    answering(tmp_path / "race", "Replace")
    driver.window.activateWindow()
    wait_until(driver.window.isActiveWindow, 10)
    driver.press("Ctrl+Shift+S")
    assert load(old) == driver.scene


@pytest.mark.parametrize(
    ("command", "suffix"),
    [("save_picture", "png"), ("save_animation", "gif"), ("save_numbers", "csv"), ("save_answers", "csv")],
)
def test_an_export_asks_too(driver, answering, tmp_path, monkeypatch, command, suffix):
    exported = []
    monkeypatch.setattr(
        commands, "_export", lambda _window, path, _work, _news="": exported.append(path.name)
    )
    monkeypatch.setattr(commands.Preview, "exec", lambda _dialog: True)
    (tmp_path / f"old.{suffix}").touch()
    answering(tmp_path / "old", "Cancel", tmp_path / "new")
    answers = [driver.window.lessons.progress] if command == "save_answers" else []
    getattr(commands, command)(driver.window.tabs, *answers)
    assert exported == [f"new.{suffix}"]


def test_the_type_chosen_in_the_preview_and_the_last_folder_are_offered(
    driver, answering, tmp_path, monkeypatch
):
    def choose_pdf(preview):
        QTest.keyClick(preview.kind, Qt.Key.Key_P)
        assert not preview.pixels.isEnabled()
        return True

    exported = []
    monkeypatch.setattr(commands, "_formats", dict(commands._formats))
    monkeypatch.setattr(commands, "_export", lambda _window, path, _work, _news="": exported.append(path))
    monkeypatch.setattr(commands.Preview, "exec", choose_pdf)
    answering(tmp_path / "first")
    commands.save_picture(driver.window.tabs)
    monkeypatch.setattr(commands.Preview, "exec", lambda _dialog: True)
    answering(Path("second"))
    commands.save_picture(driver.window.tabs)
    assert exported == [tmp_path / "first.pdf", tmp_path / "second.pdf"]


@pytest.mark.parametrize("choice", ["Cancel", "Replace"])
def test_the_key_beside_a_worksheet_is_asked_about_by_itself(driver, answering, tmp_path, choice):
    for name in "sheet.pdf", "sheet-key.pdf":
        (tmp_path / name).write_text("old")
    questions = answering(tmp_path / "sheet", "Replace", choice)
    commands.save_on_paper(driver.window.tabs, Lesson(steps=(Step(scene=driver.scene),)), "worksheet")
    assert "sheet-key.pdf" in questions[1]
    assert [file.read_bytes() == b"old" for file in tmp_path.iterdir()] == [choice == "Cancel"] * 2
    assert ("sheet-key.pdf" in driver.window.notice.text()) == (choice == "Replace")


def test_preferences_keep_any_file_name_and_another_windows_changes(tmp_path):
    preferences.now = preferences.Preferences()
    preferences.change(dark=True)
    preferences.now = preferences.Preferences()
    path = tmp_path / os.fsdecode("课".encode() + b"\xed\xb3\xbf")
    preferences.add_recent(path)
    assert (preferences.load().dark, preferences.load().recent) == (True, (str(path),))


def test_a_refusal_goes_when_the_next_file_opens_but_other_news_stays(driver, tmp_path):
    (bad := tmp_path / "bad.slopewise").write_text("not a scene")
    (good := tmp_path / "good.slopewise").write_text('lab = "softmax"')
    notice = driver.window.notice
    driver.drop(bad)
    assert "was not opened" in notice.text()
    driver.drop(good)
    assert notice.text() == ""
    driver.drop(bad)
    notice.say("The disk is full.", bad=True, lasting=True)
    driver.drop(good)
    assert notice.text() == "The disk is full."


def test_a_table_is_opened_like_a_dropped_one(driver, tmp_path, monkeypatch):
    (table := tmp_path / "own.csv").write_text("x,y\n" + "".join(f"{i},{i * i}\n" for i in range(20)))
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_arguments: (str(table), ""))
    driver.press("Ctrl+O")
    assert "It is a table" in driver.window.notice.text()
    driver.open("batches")
    driver.press("Ctrl+O")
    assert (driver.scene.data.file, driver.window.notice.text()) == (table, "")
