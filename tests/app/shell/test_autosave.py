"""What a window holds outlasts quitting, a crash, a fresh start and a full disk."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu

from app.document import preferences
from app.document.autosave_files import AutosaveFile, left_behind
from app.document.workspace import TabState, Workspace
from app.lessons import progress
from app.system.waiting import wait_until
from compute.core.files import MAX_TOML_BYTES
from compute.labs.registry import LABS
from compute.labs.storage import presets
from compute.lessons.lesson import course, load, parse_lesson, save_lesson

OLD_FILE = Path(__file__).parents[2] / "fixtures" / "recovery-0.1.toml"
QUIZ = """
[[steps]]
scene.lab = "softmax"
[[steps]]
question = { ask = "Which?", choices = [{ text = "No" }, { text = "Yes", correct = true }] }
"""


@pytest.fixture
def launch(open_lab):
    def launch():
        driver = open_lab("softmax")
        driver.window.autosave.start()
        driver.settle()
        return driver

    return launch


@pytest.fixture
def scene_file(tmp_path):
    path = tmp_path / "first.slopewise"
    path.write_text('lab = "softmax"\nsteps = 111')
    return path


def relaunch(driver, launch):
    assert driver.window.close()
    return launch()


def test_the_score_in_practice_outlasts_quitting(launch):
    driver = launch()
    driver.click(driver.open("backprop", preset="practice").row.reveal)
    assert relaunch(driver, launch).view.row.score.text() == "Right at the first try: 0 of 1"


def test_changes_that_undo_passes_through_on_the_way_to_another_file_are_kept(launch, tmp_path):
    driver = launch()
    for name, steps in (("first", 11), ("second", 22)):
        (path := tmp_path / f"{name}.slopewise").write_text('lab = "softmax"\nsteps = 5')
        driver.drop(path)
        driver.edit({"steps": steps})
    driver.press("Ctrl+Z")
    driver.press("Ctrl+Z")
    driver = relaunch(driver, launch)
    assert driver.scene.steps == 11
    driver.press("Ctrl+Z")
    assert (driver.scene.steps, driver.tab.document.path.stem) == (22, "second")


def test_a_wrong_answer_is_still_the_students_own_after_quitting(launch, tmp_path):
    driver = launch()
    (path := tmp_path / "quiz.slopewise").write_text(QUIZ)
    driver.drop(path)
    driver.press("PgDown")
    driver.press("A")
    driver = relaunch(driver, launch)
    player = driver.window.lessons.player
    assert (player.missed, player.predicting) == (0, True)
    driver.press("B")
    player = relaunch(driver, launch).window.lessons.player
    assert (player.missed, player.given, player.right) == (0, 1, True)
    table = progress.answers_table(progress.load())
    assert (table["Right"], table["Right at the second try"]) == ([0], [1])


def test_the_same_question_on_another_scene_gets_an_answer_of_its_own(launch, tmp_path):
    driver = launch()
    for steps, key in ((5, "A"), (6, "B"), (6, "A")):
        (path := tmp_path / "quiz.slopewise").write_text(
            QUIZ.replace('"softmax"', f'"softmax"\nscene.steps = {steps}')
        )
        driver.drop(path)
        driver.window.lessons.player.go_to(1)
        driver.settle()
        driver.press(key)
    assert progress.answers_table(progress.load())["Right"] == [0, 1]


def crash(driver):
    autosave = driver.window.autosave
    autosave.save()
    autosave._timer.stop()
    autosave._lock.unlock()


def write_lesson(driver, text):
    editor = driver.window.lessons.edit()
    editor.add_step()
    QTest.keyClicks(editor.fields["text"], text)
    return editor


def earlier_work(driver):
    (menu,) = (each for each in driver.window.findChildren(QMenu) if each.title() == "&Earlier work")
    menu.popup(driver.window.pos())
    wait_until(menu.isVisible, 10)
    return menu


def test_every_tab_is_as_it_was_left_after_any_number_of_launches(launch, scene_file):
    driver = launch()
    for lab in LABS:
        driver.window.tabs.tab_of(lab).document.load([*presets(lab).values()][-1])
    driver.window.tabs.opened["race"].document.edit({"steps": 77, "view.frame": 5})
    driver.drop(scene_file)
    driver.type(driver.control("steps").field, "222")
    write_lesson(driver, "Mine")
    driver.open("edges")
    before = driver.window.autosave._workspace()
    for _launch in range(2):
        driver = relaunch(driver, launch)
        after = driver.window.autosave._workspace()
        assert (after.lab, after.draft) == ("edges", before.draft)
        assert sorted(after.tabs, key=repr) == sorted(before.tabs, key=repr)
    assert "carried on" in driver.window.notice.text()
    assert left_behind() == []


def test_tabs_that_share_data_come_back_with_their_own(launch, tmp_path):
    (tmp_path / "mine.slopewise").write_text('lab = "edges"\ndata.counts = { dogs = [3], cats = [5] }')
    driver = launch()
    driver.open("generalization")
    driver.drop(tmp_path / "mine.slopewise")
    driver.open("generalization", preset="how-often")
    before = driver.window.autosave._workspace()
    assert relaunch(driver, launch).window.autosave._workspace() == before


def test_every_preset_and_lesson_can_be_read_back(tmp_path):
    scenes = [scene for lab in LABS for scene in presets(lab).values()]
    scenes += [step.ending() for path in course().values() for step in load(path).steps]
    scenes.append(LABS["edges"].default_scene().edit({"picture": tmp_path / "\udcff 课.png"}))
    defaults = [LABS[scene.lab].default_scene() for scene in scenes]
    pairs = zip([*scenes, *defaults], [*defaults, *scenes], strict=True)
    workspace = Workspace("race", tuple(TabState(*pair, None) for pair in pairs), None, None)
    (file := AutosaveFile.new()).write(workspace)
    assert file.read() == workspace


@pytest.mark.parametrize("answered", [False, True])
def test_a_lesson_carries_on_at_its_step(launch, tmp_path, answered):
    (tmp_path / "quiz.slopewise").write_text(QUIZ)
    driver = launch()
    driver.drop(tmp_path / "quiz.slopewise")
    driver.press("PgDown")
    if answered:
        driver.press("B")
        driver.click(driver.button("Show the controls"))
        driver.type(driver.control("steps").field, "9")
    driver = relaunch(driver, launch)
    player = driver.window.lessons.player
    assert (player.index, player.predicting, player.exploring) == (1, not answered, answered)
    assert (driver.scene.steps == 9, player.strayed) == (answered, answered)
    assert progress.answers_table(progress.load())["Right"] == [1] * answered

    (tmp_path / "quiz.slopewise").unlink()
    driver = relaunch(driver, launch)
    assert "was not opened" in driver.window.notice.text()
    assert (driver.scene.steps == 9) == answered


def test_a_lesson_of_the_course_carries_on_and_still_leads_to_the_next(launch):
    driver, (first, second, *_rest) = launch(), course()
    driver.window.lessons.start_shipped(first, 2)
    lessons = relaunch(driver, launch).window.lessons
    assert (lessons.player.key, lessons.player.index, lessons.player.strayed) == (first, 2, False)
    lessons.finish()
    assert lessons.recap is not None
    lessons.finish()
    assert lessons.player.key == second


@pytest.mark.parametrize("has_file", [False, True])
def test_changes_that_have_left_the_screen_are_one_undo_away_next_time(launch, scene_file, has_file):
    driver = launch()
    if has_file:
        driver.drop(scene_file)
    driver.edit({"steps": 444})
    assert "•" in driver.window.windowTitle()
    other = [*presets("softmax").values()][1]
    driver.choose(driver.tab.inspector.presets, other.title)
    assert ("first.slopewise are not saved" in driver.window.notice.text()) == has_file
    driver = relaunch(relaunch(driver, launch), launch)
    assert driver.scene == other
    driver.press("Ctrl+Z")
    assert (driver.scene.steps, driver.tab.document.path) == (444, scene_file if has_file else None)


def test_changes_that_were_saved_after_all_are_not_kept_twice(launch, scene_file):
    driver = launch()
    driver.drop(scene_file)
    driver.edit({"steps": 444})
    driver.drop(scene_file)
    driver.press("Ctrl+Z")
    driver.press("Ctrl+S")
    driver.drop(scene_file)
    assert [state.scene.steps for state in driver.window.autosave._workspace().tabs] == [444]


def test_starting_afresh_takes_one_press_and_loses_nothing(launch):
    driver = launch()
    driver.edit({"steps": 77})
    write_lesson(driver, "Mine")
    driver.window.lessons.start_shipped("momentum", 1)
    driver = relaunch(driver, launch)
    before = driver.window.autosave._workspace()
    driver.click(driver.button("Start afresh"))
    assert driver.window.autosave._workspace().empty
    driver = relaunch(driver, launch)
    assert (driver.window.autosave._workspace().empty, driver.window.notice.text()) == (True, "")
    menu = earlier_work(driver)
    (action,) = menu.actions()
    assert "Unsaved lesson, Softmax" in action.text()
    QTest.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(action).center())
    driver.settle()
    after = driver.window.autosave._workspace()
    assert (after.draft, after.bookmark, driver.window.tabs.opened["softmax"].document.scene.steps) == (
        before.draft,
        before.bookmark,
        77,
    )


def test_after_a_crash_the_work_is_only_offered_even_if_it_was_carried_on(launch):
    driver = launch()
    driver.edit({"steps": 77})
    crash(relaunch(driver, launch))
    driver = relaunch(launch(), launch)
    assert driver.window.autosave._workspace().empty
    driver.click(driver.button("Restore it"))
    assert (driver.scene.steps, left_behind()) == (77, [])


def test_two_windows_keep_out_of_each_others_way(launch):
    first = launch()
    first.edit({"steps": 1})
    first.window.autosave.save()
    second = launch()
    assert (second.window.notice.text(), left_behind()) == ("", [])
    second.edit({"steps": 2})
    first.window.close()
    os.utime(left_behind()[0].path, (1e9, 1e9))
    driver = relaunch(second, launch)
    assert driver.scene.steps == 2
    driver.click(driver.button("Dismiss"))
    driver.click(driver.button("Restore it"))
    assert driver.scene.steps == 1
    driver.press("Ctrl+Z")
    assert driver.scene.steps == 2


def test_the_window_that_quit_last_is_carried_on_though_it_changed_first(launch):
    first, second = launch(), launch()
    first.edit({"steps": 1})
    first.window.autosave.save()
    os.utime(first.window.autosave._file.path, (1e9, 1e9))
    second.edit({"steps": 2})
    second.window.close()
    os.utime(left_behind()[0].path, (1.1e9, 1.1e9))
    assert relaunch(first, launch).scene.steps == 1


def test_the_offer_outlasts_other_notices_and_dismissing_it_loses_nothing(launch):
    driver = launch()
    driver.edit({"steps": 444})
    crash(driver)
    driver = launch()
    offer = driver.window.notice.text()
    driver.press("Ctrl+Shift+C")
    assert "clipboard" in driver.window.notice.text()
    driver.click(driver.button("Dismiss"))
    assert driver.window.notice.text() == offer
    driver.click(driver.button("Dismiss"))
    assert relaunch(driver, launch).window.notice.text() == ""
    assert [file.read().tabs[0].scene.steps for file in left_behind()] == [444]


def test_a_cancelled_restoring_is_offered_again(launch, answering):
    driver = launch()
    write_lesson(driver, "Yesterday")
    crash(driver)
    driver = launch()
    editor = write_lesson(driver, "Today")
    for choice, text in [("Cancel", "Today"), ("Discard", "Yesterday")]:
        answering(choice)
        driver.click(driver.button("Restore it"))
        assert editor.lesson.steps[0].text == text


def test_a_failure_is_told_at_once_tried_again_and_asked_about_at_quitting(launch, answering):
    (obstacle := preferences.home() / "recovery").touch()
    driver = launch()
    driver.edit({"steps": 77})
    wait_until(lambda: "Autosave is not working" in driver.window.notice.text(), 60)
    questions = answering("Cancel")
    assert not driver.window.close()
    assert "cannot keep your work" in questions[0]
    obstacle.unlink()
    wait_until(lambda: not driver.window.notice.text(), 60)
    assert relaunch(driver, launch).scene.steps == 77


def test_work_that_cannot_be_kept_is_given_up_only_by_choice(launch, answering):
    (preferences.home() / "recovery").touch()
    driver = launch()
    driver.edit({"steps": 77})
    driver.window.autosave.start_afresh()
    assert (driver.scene.steps, "not started afresh" in driver.window.notice.text()) == (77, True)
    answering("Quit anyway")
    assert driver.window.close()


@pytest.mark.parametrize("damage", ["{ cut", "[]", '{"lab": "race", "tabs": [{"scene": 3}]}'])
def test_a_damaged_autosave_is_kept_and_hides_no_older_one(launch, damage):
    driver = launch()
    driver.edit({"steps": 77})
    crash(driver)
    os.utime(left_behind()[0].path, (1e9, 1e9))
    AutosaveFile.new().ended("quit").path.write_text(damage)
    driver = launch()
    (kept,) = preferences.home().glob("recovery/*.damaged.json")
    assert (kept.read_text(), kept.name in driver.window.notice.text()) == (damage, True)
    driver.click(driver.button("Dismiss"))
    driver.click(driver.button("Restore it"))
    assert driver.scene.steps == 77


def test_what_version_0_1_left_is_restored_whole_at_any_size(launch):
    (folder := preferences.home() / "recovery").mkdir()
    (folder / "old.toml").write_bytes(OLD_FILE.read_bytes() + b"\n#" + b" " * MAX_TOML_BYTES)
    driver = launch()
    driver.click(driver.button("Restore it"))
    assert (driver.scene.steps, driver.window.lessons.editor.lesson.steps[0].text) == (77, "Yesterday")
    assert driver.window.tabs.opened["edges"].document.scene.data.table == preferences.home() / "counts.csv"


def real_launch(then, *arguments):
    script = (
        "import os\n"
        "from PySide6.QtCore import QTimer\n"
        "from app import cli\nfrom app.shell import launch\n"
        f"launch._Milestones = lambda w: QTimer.singleShot(0, lambda: exec({then!r}, {{'w': w, 'os': os}}))\n"
        "cli.main()"
    )
    command = [sys.executable, "-u", "-c", script, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=200).stdout.split()


def test_real_launches_with_the_home_page_a_file_and_a_kill(scene_file):
    report = "print(w.home.isVisible(), w.tab.lab.name, getattr(w.tab.document.scene, 'steps', 0)); "
    assert real_launch(report + "w.close()") == ["True", "backprop", "0"]
    work = "w.tabs.show_lab('softmax').document.edit({'steps': 77}); w.close()"
    assert real_launch(report + work) == ["True", "backprop", "0"]
    undo_and_die = report + "w.tab.document.undo(); " + report + "w.autosave.save(); os._exit(1)"
    assert real_launch(undo_and_die, scene_file) == ["False", "softmax", "111", "False", "softmax", "77"]
    restore = report + "w.notice.button.click(); " + report + "w.close()"
    assert real_launch(restore) == ["False", "backprop", "0", "False", "softmax", "77"]
    assert real_launch(report + "w.home.open(); w.close()") == ["False", "softmax", "77"]
    assert real_launch(report + "w.close()") == ["True", "softmax", "77"]


def test_unpacked_files_are_deleted_once_nothing_has_needed_them_for_long(launch, tmp_path, answering):
    pictures = {}
    for shade, name in enumerate(("saved", "draft", "unused", "reopened")):
        Image.new("L", (8, 8), shade).save(tmp_path / f"{name}.png")
        lesson = parse_lesson({"steps": [{"scene": {"lab": "board", "picture": f"{name}.png"}}]}, tmp_path)
        save_lesson(lesson, tmp_path / f"{name}.slopewise")
        pictures[name] = load(tmp_path / f"{name}.slopewise").steps[0].scene.picture
    driver = launch()
    driver.drop(tmp_path / "saved.slopewise")
    answering(tmp_path / "scene.slopewise")
    driver.press("Ctrl+S")
    driver.window.autosave.start_afresh()
    for file in left_behind():
        file.path.unlink()
    driver.drop(tmp_path / "draft.slopewise")
    driver.press("Ctrl+L")
    driver.window.autosave.start_afresh()
    driver.drop(tmp_path / "reopened.slopewise")
    assert driver.window.autosave.save()
    load(tmp_path / "saved.slopewise")
    for path in (store := preferences.home() / "carried").iterdir():
        os.utime(path, (0, 0))

    assert launch().window.close()
    assert pictures["unused"].exists()  # The first window is still open.
    driver.window.autosave.start_afresh()
    assert driver.window.close()
    for file in left_behind():
        if file.read().draft is None:
            file.path.unlink()
    load(tmp_path / "reopened.slopewise")
    launch()
    assert [name for name, path in pictures.items() if not path.exists()] == ["unused"]
    wait_until(lambda: not list(store.glob(f"{pictures['unused'].parent.name}*")))
    assert load(tmp_path / "scene.slopewise").picture == pictures["saved"]
    assert load(tmp_path / "unused.slopewise").steps[0].scene.picture.exists()
