import zipfile

import pytest
from PySide6.QtWidgets import QApplication

from app.shell import script_commands as commands


@pytest.fixture
def saving(monkeypatch, tmp_path):
    def saving(name):
        monkeypatch.setattr(commands, "ask_where_to_save", lambda *_arguments: tmp_path / name)
        return tmp_path / name

    return saving


def action(driver, text):
    (found,) = (each for each in driver.window.actions() if each.text().startswith(text))
    found.parent().aboutToShow.emit()
    return found


def test_the_race_on_screen_is_copied(open_lab):
    driver = open_lab("race")
    driver.edit({"racers.4.lr": 0.0123})
    action(driver, "Copy as a PyTorch").trigger()
    assert "torch.optim.Adam(p, lr=0.0123" in QApplication.clipboard().text()


def test_a_copied_script_with_much_data_asks_for_a_file(open_lab, saving):
    driver, path = open_lab("race"), saving("noise.zip")
    driver.edit({"noise": 0.1, "steps": 3000})
    action(driver, "Copy as a PyTorch").trigger()
    assert zipfile.ZipFile(path).namelist() == ["noise"]
    assert "zipfile.ZipFile('noise.zip')" in QApplication.clipboard().text()
    assert "noise.zip" in driver.window.notice.text()


def test_a_saved_script_never_replaces_a_data_file_unasked(open_lab, saving, monkeypatch):
    driver, path = open_lab("race"), saving("run.py")
    driver.edit({"noise": 0.1})
    action(driver, "Save as a PyTorch").trigger()
    data = path.with_name("run-data.zip")
    saved = path.read_bytes(), data.read_bytes()
    assert "run-data.zip" in driver.window.notice.text()
    driver.edit({"noise": 0.2, "steps": 99})
    monkeypatch.setattr("app.widgets.controls.file_dialogs.confirm", lambda *_arguments: False)
    action(driver, "Save as a PyTorch").trigger()
    assert (path.read_bytes(), data.read_bytes()) == saved


def test_a_lab_without_a_run_offers_no_script(open_lab):
    assert not action(open_lab("generalization"), "Save as a PyTorch").isEnabled()
