import os
import shutil
import sys

import numpy as np
import pytest
from PIL import Image

from compute.core.errors import Refusal
from compute.core.jobs import drain
from compute.core.recent import Recent
from compute.data.pictures import counting, folders, opening, reading
from compute.data.pictures.collection import COUNTS, Creatures, PictureData
from compute.data.pictures.creatures import drawing
from compute.labs.edges.jobs import pictures, report
from compute.labs.edges.scene import EdgesScene
from compute.labs.generalization.scene import GeneralizationScene

links = pytest.mark.skipif(sys.platform != "linux", reason="needs links and any bytes in a name")


def drawn(index=903):
    return Image.fromarray(drawing.colour_square(Creatures(), index, 400)[40:370])


def transparent(image):
    pixels = np.array(image.convert("RGBA"))
    pixels[(pixels == 255).all(axis=2)] = 0
    return Image.fromarray(pixels)


def turned(image, path):
    exif = Image.Exif()
    exif[0x0112] = 6
    image.transpose(Image.Transpose.ROTATE_90).save(path, exif=exif, quality=95)


def deep(image, kind=np.uint16, white=65535):
    return Image.fromarray((np.asarray(image.convert("L")) / 255 * white).astype(kind))


ENCODINGS = {
    "grey.png": lambda image, path: image.convert("L").save(path),
    "palette.png": lambda image, path: image.quantize().save(path),
    "deep.png": lambda image, path: deep(image).save(path),
    "deep.tif": lambda image, path: deep(image, ">u2").save(path),
    "deep.pgm": lambda image, path: deep(image).save(path),
    "float.tif": lambda image, path: deep(image, np.float32, 1).save(path),
    "cmyk.jpg": lambda image, path: image.convert("CMYK").save(path, quality=95),
    "cmyk.tif": lambda image, path: image.convert("CMYK").save(path),
    "clear.png": lambda image, path: transparent(image).save(path),
    "clear-grey.png": lambda image, path: transparent(image).convert("LA").save(path),
    "clear.gif": lambda image, path: transparent(image).save(path),
    "clear.webp": lambda image, path: transparent(image).save(path, lossless=True, exact=True),
    "turned.jpg": turned,
    "turned.png": turned,
    "turned.webp": turned,
    "plain.bmp": Image.Image.save,
    "plain.gif": Image.Image.save,
    "UPPER.JPG": Image.Image.save,
    "wrong.jpg": lambda image, path: image.save(path, "PNG"),
    "no-extension": lambda image, path: image.save(path, "PNG"),
    "数码宝贝 ポケモン.png": Image.Image.save,
}


@pytest.mark.parametrize("name", ENCODINGS)
def test_a_drawing_gives_the_same_count_however_it_is_saved(tmp_path, name):
    clean, other = str(tmp_path / "clean.png"), str(tmp_path / name)
    drawn().save(clean)
    ENCODINGS[name](drawn(), other)
    assert counting.file_count(other) == pytest.approx(counting.file_count(clean), rel=0.03)
    assert np.abs(reading.grey_square(other).astype(int) - reading.grey_square(clean)).mean() < 2
    shown = Image.fromarray(reading.colour_square(other, 256)).convert("L")
    assert np.abs(np.asarray(shown, int) - reading.grey_square(clean)).mean() < 4


@pytest.fixture
def classes(tmp_path):
    for name, first in (("a", 0), ("b", 900)):
        (tmp_path / name / "deeper").mkdir(parents=True)
        for number, file in enumerate(("1.png", "deeper/2.png", "z.png")):
            drawn(first + number).save(tmp_path / name / file)
    return tmp_path / "a", tmp_path / "b"


def result_of(*roots):
    return report(EdgesScene.parse({"data": {"folders": roots}}))


def test_counts_come_in_the_order_of_the_sorted_paths(classes):
    result = result_of(*classes)
    for root in classes:
        expected = [counting.file_count(str(path)) for path in sorted(root.rglob("*.png"))]
        assert result["counts"][root.name].tolist() == expected


def test_other_files_are_passed_over_and_damaged_pictures_are_listed(classes):
    first = classes[0]
    clean = result_of(*classes)
    for name in (".DS_Store", "Thumbs.db", "._1.png", "notes.txt", "BMI.txt"):
        (first / name).write_bytes(b"BMI is not a picture")
    shutil.copytree(classes[1], first / ".thumbnails")
    damaged = ["cut.bmp", "cut.gif", "cut.jpg", "cut.png", "cut.tif", "cut.webp"]
    for name in damaged:
        drawn().save(first / name)
        os.truncate(first / name, (first / name).stat().st_size // 2)
    (first / "empty.png").touch()
    result = result_of(*classes)
    assert result["counts"]["a"].tolist() == clean["counts"]["a"].tolist()
    assert [each["path"] for each in result["skipped"]] == [
        str(first / name) for name in [*damaged, "empty.png"]
    ]
    assert all("damaged" in each["reason"] for each in result["skipped"])


def test_the_gallery_is_the_same_before_and_after_the_count(classes):
    (classes[0] / "0.txt").write_text("notes")
    data = PictureData.parse({"folders": classes})
    early = drain(pictures(data, 2, 1))
    COUNTS(data=data).result()
    for page in (early, drain(pictures(data, 2, 1)), drain(pictures(data, 2, 99))):
        assert [each.name for each in page.thumbnails] == ["z.png", "z.png"]


def test_a_picture_past_the_limit_is_listed_without_being_decoded(classes, monkeypatch):
    Image.new("1", (1000, 1000)).save(classes[0] / "huge.png")
    monkeypatch.setattr(opening, "MAX_PIXELS", 999_999)
    (skipped,) = result_of(*classes)["skipped"]
    assert "megapixels" in skipped["reason"]


def test_a_hundred_megapixels_are_read(tmp_path):
    image = Image.new("L", (12_000, 8400), 255)
    image.paste(0, (3000, 2000, 9000, 6000))
    image.save(tmp_path / "large.jpg")
    # The outline of the rectangle, scaled to the square.
    assert counting.file_count(str(tmp_path / "large.jpg")) == pytest.approx(2 * (128 + 85), rel=0.3)


@links
def test_links_neither_loop_nor_mix_the_classes(classes):
    first, second = classes
    for name, target in (
        ("self", first),
        ("up", first.parent),
        ("other", second),
        ("round", first / "round"),
    ):
        (first / name).symlink_to(target)
    (first / "gone.png").symlink_to(first / "missing.png")
    os.mkfifo(first / "pipe.png")
    result = result_of(*classes)
    assert [len(counts) for counts in result["counts"].values()] == [3, 3]
    assert [each["path"] for each in result["skipped"]] == [str(first / "gone.png")]


@links
def test_a_name_that_is_not_unicode_can_be_printed(classes):
    (classes[0] / os.fsdecode(b"\xb1\xa6.png")).touch()
    (skipped,) = result_of(*classes)["skipped"]
    assert skipped["path"].encode().endswith(b"??.png")


def test_two_folders_of_one_name_are_told_apart(classes):
    assert list(result_of(*(root / "deeper" for root in classes))["counts"]) == ["a/deeper", "b/deeper"]


@pytest.mark.parametrize(
    ("second", "words"),
    [
        ("a", "twice"),
        ("a/deeper", "inside"),
        ("moved", "no folder"),
        ("empty", "no readable"),
        ("texts", "no readable"),
    ],
)
def test_unusable_folders_are_refused_by_name(classes, tmp_path, second, words):
    (tmp_path / "empty").mkdir()
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts" / "a.txt").touch()
    with pytest.raises(Refusal, match=words) as refusal:
        result_of(classes[0], tmp_path / second)
    assert str(tmp_path / second) in refusal.value.message
    assert refusal.value.key == "data.folders"


def test_too_many_files_are_refused(classes, monkeypatch):
    monkeypatch.setattr(folders, "MAX_EXAMPLES", 2)
    with pytest.raises(Refusal, match="limit"):
        result_of(*classes)


def test_pictures_are_counted_once_for_both_labs_and_again_when_they_change(classes, monkeypatch):
    read, original = [], reading.grey_square
    monkeypatch.setattr(reading, "grey_square", lambda path: read.append(path) or original(path))
    result_of(*classes)
    for job in GeneralizationScene.parse({"data": {"folders": classes}}).jobs().values():
        job.result()
    assert len(read) == 6
    Image.new("L", (9, 9), 255).save(classes[0] / "1.png")
    assert result_of(*classes)["counts"]["a"][0] == 0
    assert len(read) == 7


def test_increments_add_up_to_the_whole_and_jobs_share_one_count(monkeypatch):
    monkeypatch.setattr(counting, "_creature_counts", Recent())
    counting._count_of_version.cache_clear()
    data = PictureData.parse({"creatures": {"seed": 77, "each": 150}})
    other, partial, collection = counting.awaited(data), [], None
    for update in counting.counts(data):
        collection = update.applied_to(collection)
        partial.append(collection)
        next(other, None)
    assert len(partial) > 2
    assert collection.complete
    assert len(collection.known) == 300
    for each in partial:
        np.testing.assert_array_equal(each.counts[each.known], collection.counts[each.known])
