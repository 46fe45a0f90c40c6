"""The folder of files that the monkey opens, drops and saves to."""

import shutil
import sys
from pathlib import Path

from PIL import Image, ImageDraw

from compute.homework.students_copy import save_students_copy
from tests.bowl_homework import LESSON, bowl, hand_in

OWN_COPY, STUDENTS_COPY, HAND_INS = "own.slopewise", "students.slopewise", "hand-ins"


def fill(scratch: Path) -> None:
    for corners, name in enumerate(("<b>cats & dogs", "=寶可夢"), 3):
        folder = scratch / (name.replace("<b>", "") if sys.platform == "win32" else name)
        folder.mkdir()
        for turn in range(4):
            picture = Image.new("L", (60, 60), "white")
            ImageDraw.Draw(picture).regular_polygon((30, 30, 10 + 5 * turn), corners, 20 * turn, "black")
            picture.save(folder / f"{turn}.png")
    (scratch / "empty").mkdir()
    picture.save(scratch / "picture.png")
    rows = "".join(f"{row % 7},{row * row % 5},{'ab'[row % 2]}\n" for row in range(40))
    (scratch / "examples.csv").write_text(f"u,v,label\n{rows}")
    (scratch / "counts.csv").write_text("class,edges\na,10\nb,10\n")
    (scratch / "broken.slopewise").write_text("lab = ")
    (scratch / "broken.png").write_text("This is no picture.")
    write_own_copy(scratch)
    save_students_copy(bowl(), scratch / STUDENTS_COPY)
    (folder := scratch / HAND_INS).mkdir()
    (folder / "right.toml").write_bytes(hand_in("b1"))
    (folder / "odd.toml").write_bytes(hand_in("=b2", {2: 9, 3: "abc", 4: [1e300, 0], 5: {"steps": -1}}))
    (folder / "broken.toml").write_text("id = ")
    shutil.copy(folder / "odd.toml", scratch)
    shutil.make_archive(str(folder), "zip", folder)


def write_own_copy(scratch: Path) -> Path:
    """The editor may have saved another lesson over it."""
    (path := scratch / OWN_COPY).write_text(LESSON, "utf-8")
    return path
