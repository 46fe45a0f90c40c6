"""A file from someone else reads nothing outside its own folder until the user agrees."""

import os

import pytest

from app.document import preferences
from app.widgets.controls import file_dialogs
from compute.lessons.lesson import load
from compute.lessons.outside import outside_paths

needs_links = pytest.mark.skipif(os.name != "posix", reason="needs symbolic links")
LESSON = """
[[steps]]
scene.lab = "softmax"
[[steps]]
scene = {{ lab = "edges", data.table = "{}" }}
"""


@pytest.fixture
def sent(tmp_path):
    for folder in "sent/cats/deep", "sent/dogs", "private":
        (tmp_path / folder).mkdir(parents=True)
    for table in "private/marks.csv", "private/other.csv", "sent/own.csv":
        (tmp_path / table).write_text("label,count\nAnn,3\nBo,9")
    return tmp_path / "sent" / "file.slopewise"


def outside(path, text):
    path.write_text(text)
    return [each.name for each in outside_paths(load(path), path)]


@pytest.mark.parametrize(
    "text",
    [
        "lab = 'edges'\npicture = '{}'",
        "lab = 'edges'\ndata.table = '{}'",
        "lab = 'edges'\ndata.folders = ['cats', '{}']",
        "lab = 'generalization'\ndata.table = '{}'",
        "lab = 'backprop'\ndraw = {{}}\ndata.table = '{}'",
        "lab = 'batches'\ndata.table = '{}'",
        "[[steps]]\nscene.lab = 'edges'\n[[steps]]\nscene.picture = '{}'",
        "[[steps]]\nscene.lab = 'edges'\nreveal.data.table = '{}'",
    ],
)
def test_every_key_that_names_a_file_is_checked(sent, text):
    for name in sent.parent.parent / "private/secret", "../secret", "cats\\..\\..\\secret", "../sent2/secret":
        assert outside(sent, text.format(name)) == ["secret"]
    for name in sent.parent / "own.csv", "own.csv", "../sent/dogs/absent":
        assert outside(sent, text.format(name)) == []


@needs_links
@pytest.mark.parametrize("link", ["cats/a.png", "cats/deep/more", "dogs/a.png"])
def test_links_are_followed_even_inside_a_folder_of_pictures(sent, link):
    text = "lab = 'edges'\ndata.folders = ['cats', 'linked']"
    (sent.parent / "linked").symlink_to("dogs")
    (sent.parent / "cats/loop").symlink_to(".")
    assert outside(sent, text) == []
    (sent.parent / link).symlink_to(sent.parent.parent / "private")
    assert outside(sent, text) == ["private"]


@needs_links
def test_a_folder_that_is_reached_by_a_link_is_still_the_files_own(sent, tmp_path):
    (tmp_path / "shortcut").symlink_to("sent")
    assert outside(tmp_path / "shortcut" / sent.name, LESSON.format("own.csv")) == []


def test_the_question_comes_once_and_before_anything_is_read(open_lab, answering, sent):
    driver = open_lab("softmax")
    sent.write_text(LESSON.format("../private/marks.csv"))
    questions = answering("Cancel")
    driver.drop(sent)
    assert "marks.csv" in questions[0]
    assert (driver.window.lessons.player, preferences.now.recent) == (None, ())
    answering("Allow and open")
    driver.drop(sent)
    driver.click(driver.button("Next"))
    assert driver.result("counts").names == ("Ann", "Bo")

    preferences.now = preferences.load()
    driver.drop(sent)
    assert len(questions) == 2

    sent.write_text(LESSON.format("../private/other.csv"))
    answering("Cancel", "Cancel")
    driver.drop(sent)
    driver.window.lessons.edit_running()  # It reads the lesson's file again.
    assert driver.window.lessons.editor.lesson.steps == ()


@pytest.mark.parametrize("kind", ["scene", "lesson"])
def test_the_users_own_file_opens_without_a_question(open_lab, answering, sent, monkeypatch, kind):
    monkeypatch.setattr(file_dialogs, "ask_where_to_save", lambda *_arguments: sent)
    driver = open_lab("edges")
    driver.drop(sent.parent.parent / "private" / "marks.csv")
    if kind == "lesson":
        driver.window.lessons.edit().add_step()
    (driver.window.lessons.editor or driver.window.files).save()
    assert (b"files/1/marks.csv" if kind == "lesson" else b"../private/marks.csv") in sent.read_bytes()
    later = open_lab("softmax")
    preferences.now = preferences.load()
    later.drop(sent)
    assert later.result("counts").names == ("Ann", "Bo")
