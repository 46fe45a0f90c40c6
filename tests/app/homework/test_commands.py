import csv
import subprocess
import sys

from PIL import Image

from tests.bowl_homework import LESSON, hand_in


def slopewise(folder, *arguments):
    command = [sys.executable, "-m", "app", *arguments, "--language", "en"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def test_setting_and_marking_from_the_command_line(tmp_path):
    (tmp_path / "own.slopewise").write_text(LESSON, "utf-8")
    (folder := tmp_path / "in").mkdir()
    (folder / "a.toml").write_bytes(hand_in("007"))
    (folder / "b.toml").write_bytes(hand_in("b2", {2: 2}, name='=HYPERLINK("x"), Jr'))
    (folder / "broken.toml").write_bytes(b"id = ")
    setting = slopewise(tmp_path, "render", "own.slopewise", "-o", "week5.slopewise", "--homework")
    assert (setting.returncode, setting.stderr[:28]) == (0, "slopewise: Step 6 carries on")

    refused = slopewise(tmp_path, "mark", "week5.slopewise", "in", "-o", "marks.csv")
    assert refused.returncode == 1
    assert "week5.slopewise is the students' copy" in refused.stderr
    assert not (tmp_path / "marks.csv").exists()

    marking = slopewise(tmp_path, "mark", "own.slopewise", "in", "-o", "marks.csv")
    assert (marking.returncode, [line.split()[1:5] for line in marking.stderr.splitlines()]) == (
        0,
        [["broken.toml:", "It", "is", "damaged"]],
    )
    assert (tmp_path / "marks.csv").read_bytes().startswith(b"\xef\xbb\xbfid,name,score,out_of,")
    rows = list(csv.reader((tmp_path / "marks.csv").read_text("utf-8-sig").splitlines()))
    assert [row[:4] for row in rows[1:]] == [
        ["007", "王小明", "5.5", "5.5"],
        ["b2", '\'=HYPERLINK("x"), Jr', "1", "5.5"],
    ]
    earlier = (tmp_path / "marks.csv").read_bytes()
    mistyped = slopewise(tmp_path, "mark", "own.slopewise", "in/broken.toml", "-o", "marks.csv")
    assert (mistyped.returncode, (tmp_path / "marks.csv").read_bytes()) == (1, earlier)
    with Image.open(tmp_path / "marks-missed.png") as chart:
        assert len(chart.getcolors(10**6)) > 20
