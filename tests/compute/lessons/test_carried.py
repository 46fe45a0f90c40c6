import shutil
import tomllib
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from PIL import Image

from app.lessons import progress
from compute.core.errors import Refusal
from compute.data.pictures.collection import COUNTS
from compute.data.tables.reader import read_table
from compute.labs.storage import load_scene
from compute.lessons import carried
from compute.lessons.lesson import load, load_lesson, parse_lesson, save_lesson, shipped_lesson
from compute.lessons.named_files import named_paths
from compute.lessons.outside import outside_paths

TABLE = "a,b,label\n" + "".join(f"{i % 7},{i % 5},{'xy'[i % 2]}\n" for i in range(40))


def noise(path, seed):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.random.default_rng(seed).integers(0, 256, (8 + seed, 8), np.uint8)).save(path, "PNG")


def lesson_of(folder, *scenes):
    return parse_lesson({"title": "Mine", "steps": [{"scene": scene} for scene in scenes]}, folder)


def on_table(name):
    return {"lab": "backprop", "data": {"source": "table", "table": name}}


def on_folders(*names):
    return {"lab": "edges", "data": {"folders": names}}


@pytest.fixture
def originals(tmp_path):
    folder = tmp_path / "alice"
    for seed, name in enumerate(["cats/train/1.png", "cats/train/z/2", "dogs/train/3.png", "图.png"]):
        noise(folder / name, seed)
    (folder / "cats/train/marks.txt").write_text("private marks")
    (folder / "cats/train/.hidden.png").write_text("private marks")
    (folder / "unused.csv").write_text("private marks")
    (folder / "数据.csv").write_text(TABLE)
    book = openpyxl.Workbook()
    for line in TABLE.splitlines():
        book.active.append(line.split(","))
    book.save(folder / "book.xlsx")
    return folder


@pytest.fixture
def lesson(originals):
    board, folders = {"lab": "board", "picture": "图.png"}, on_folders("cats/train", "dogs/train")
    return lesson_of(
        originals, on_table("数据.csv"), on_table("book.xlsx"), folders, board, on_table("数据.csv")
    )


def archive(path, scene, files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as written:
        written.writestr("lesson.toml", f"[[steps]]\nscene = {scene}")
        for name, data in files.items():
            written.writestr(name, data)
    return path


def test_it_works_on_another_computer_after_the_originals_are_gone(lesson, originals, tmp_path, monkeypatch):
    before = COUNTS(data=lesson.steps[2].scene.data).result()
    picture = (originals / "图.png").read_bytes()
    save_lesson(lesson, tmp_path / "a.slopewise")
    shutil.rmtree(originals)
    monkeypatch.setenv("SLOPEWISE_HOME", str(tmp_path / "bob"))
    (tmp_path / "downloads").mkdir()
    file = (tmp_path / "a.slopewise").rename(tmp_path / "downloads" / "a (1).slopewise")
    opened = load(file)
    csv, book, folders, board, _again = (step.scene for step in opened.steps)
    assert csv.data.table.read_text() == TABLE
    read_table(book.data.table)
    assert board.picture.read_bytes() == picture
    after = COUNTS(data=folders.data).result()
    assert after.names == before.names == ("cats/train", "dogs/train")
    assert after.counts.tolist() == before.counts.tolist()
    assert after.skipped == ()
    assert outside_paths(opened, file) == []
    assert [*map(progress.setup, opened.steps)] == [*map(progress.setup, lesson.steps)]
    assert load(file) == opened


def test_it_holds_what_is_used_once_and_no_path_of_the_machine(lesson, tmp_path):
    save_lesson(lesson, tmp_path / "a.slopewise")
    with zipfile.ZipFile(tmp_path / "a.slopewise") as saved:
        assert saved.namelist() == [
            "lesson.toml",
            "files/1/数据.csv",
            "files/2/book.xlsx",
            "files/3/cats/train/1.png",
            "files/3/cats/train/1.png.1.empty",
            "files/3/cats/train/z/2",
            "files/4/dogs/train/3.png",
            "files/5/图.png",
        ]
        content = b"".join(map(saved.read, saved.namelist()))
    assert b"private" not in content
    assert b"alice" not in content


def test_saving_it_over_itself_changes_nothing(lesson, originals, tmp_path):
    save_lesson(lesson, file := tmp_path / "a.slopewise")
    first = file.read_bytes()
    shutil.rmtree(originals)
    save_lesson(load_lesson(file), file)
    assert file.read_bytes() == first


def test_a_missing_file_leaves_the_saved_lesson_whole(lesson, originals, tmp_path):
    save_lesson(lesson, file := tmp_path / "a.slopewise")
    first = file.read_bytes()
    (originals / "book.xlsx").unlink()
    with pytest.raises(Refusal, match=r"Nothing was saved.*book\.xlsx"):
        save_lesson(lesson, file)
    assert file.read_bytes() == first


def test_a_lesson_that_names_no_file_stays_toml(tmp_path):
    save_lesson(shipped_lesson("batches"), tmp_path / "a.slopewise")
    assert tomllib.loads((tmp_path / "a.slopewise").read_text("utf-8"))["steps"]


def test_an_unpacked_file_that_was_changed_or_deleted_is_put_back(lesson, tmp_path):
    save_lesson(lesson, file := tmp_path / "a.slopewise")
    csv, book, *_others = named_paths(load(file))
    csv.write_text("changed")
    book.unlink()
    load(file)
    assert csv.read_text() == TABLE
    assert book.exists()


def test_two_lessons_with_one_file_name_keep_their_own_files(tmp_path):
    scene = "{ lab = 'board', picture = 'a.png' }"
    lessons = [load(archive(tmp_path / text, scene, {"a.png": text})) for text in ("one", "two")]
    assert [each.steps[0].scene.picture.read_text() for each in lessons] == ["one", "two"]


def test_naming_the_whole_store_still_needs_consent(lesson, tmp_path):
    save_lesson(lesson, file := tmp_path / "a.slopewise")
    store = carried.own_folder(load(file).steps[0].scene.data.table).parent
    assert outside_paths(lesson_of(tmp_path, on_folders(str(store), "b")), file) == [store]


@pytest.mark.parametrize("name", ["../secret.png", "{outside}", ".", "absent.png"])
def test_it_reads_nothing_that_it_does_not_hold(tmp_path, name):
    noise(outside := tmp_path / "secret.png", 0)
    scene = f"{{ lab = 'board', picture = '{name.format(outside=outside)}' }}"
    with pytest.raises(Refusal, match="does not hold it"):
        load(archive(tmp_path / "a.slopewise", scene, {"../secret.png": "x", str(outside): "x"}))


def test_odd_names_are_unpacked_inside_its_own_place(tmp_path, monkeypatch):
    monkeypatch.setenv("SLOPEWISE_HOME", str(tmp_path / "home"))
    names = ["a/../../../../x", "a\\..\\..\\y", "a/C:z", "a/con.png", "a/P.png", "a/p.png", "b/q?.", "unused"]
    scene = "{ lab = 'edges', data.folders = ['a', 'b'] }"
    opened = load(file := archive(tmp_path / "a.slopewise", scene, dict.fromkeys(names, "x")))
    written = {path for path in tmp_path.rglob("*") if path.is_file()} - {file}
    written -= set((tmp_path / "home" / "carried").glob("*.spare"))
    folders = opened.steps[0].scene.data.folders
    assert all(any(map(path.is_relative_to, folders)) for path in written)
    assert sorted(path.name for path in written) == ["C_z", "P.png", "_con.png", "p.png_5", "q__", "x", "y"]


@pytest.mark.parametrize(
    ("files", "method", "reason"),
    [
        ({"a/1": bytes(600), "b/1": bytes(600)}, zipfile.ZIP_DEFLATED, "at most 5 tables"),
        ({f"{'ab'[i % 2]}/{i}": "" for i in range(6)}, zipfile.ZIP_DEFLATED, "at most 5 tables"),
        ({"a/1": "", "b/1": ""} | {f"c/{i}": "" for i in range(20)}, zipfile.ZIP_STORED, "at most 5 tables"),
        ({"a/" * 40 + "1": "", "b/1": ""}, zipfile.ZIP_STORED, "12 deep"),
        ({"a/1": "", "b/1": ""}, zipfile.ZIP_BZIP2, "compressed in a way"),
    ],
)
def test_a_bomb_is_refused_before_anything_is_written(tmp_path, monkeypatch, files, method, reason):
    monkeypatch.setenv("SLOPEWISE_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(carried, "MAX_BYTES", 1000)
    monkeypatch.setattr(carried, "MAX_FILES", 5)
    with pytest.raises(Refusal, match=reason):
        load(archive(tmp_path / "a.slopewise", "{ lab = 'edges', data.folders = ['a', 'b'] }", files, method))
    assert not (tmp_path / "home").exists()


def test_too_much_is_not_saved(lesson, tmp_path, monkeypatch):
    monkeypatch.setattr(carried, "MAX_FILES", 5)
    with pytest.raises(Refusal, match="at most 5 tables"):
        save_lesson(lesson, tmp_path / "a.slopewise")


def test_damage_at_any_byte_gives_a_refusal_or_the_same_lesson(tmp_path):
    file = archive(tmp_path / "a.slopewise", "{ lab = 'board', picture = 'a.png' }", {"a.png": "abc" * 9})
    whole, good = file.read_bytes(), load(file)
    for place in range(4, len(whole)):
        for damaged in whole[:place], whole[:place] + bytes([whole[place] ^ 0xFF]) + whole[place + 1 :]:
            file.write_bytes(damaged)
            try:
                opened = load(file)
            except Refusal:
                continue
            assert opened == good


def test_other_archives_and_commands_get_a_reason(lesson, originals, tmp_path):
    with pytest.raises(Refusal, match="no lesson in it"):
        load(originals / "book.xlsx")
    save_lesson(lesson, tmp_path / "a.slopewise")
    with pytest.raises(Refusal, match="is a lesson, not a scene"):
        load_scene(tmp_path / "a.slopewise")


def test_unzipped_by_hand_it_is_an_ordinary_lesson(lesson, tmp_path):
    save_lesson(lesson, tmp_path / "a.zip")
    shutil.unpack_archive(tmp_path / "a.zip", tmp_path / "a")
    assert all(map(Path.exists, named_paths(load(tmp_path / "a" / "lesson.toml"))))
