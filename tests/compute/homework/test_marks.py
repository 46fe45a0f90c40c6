import io
import math
import tomllib
import zipfile
from datetime import UTC, datetime

import pytest
import tomli_w

from compute.core.errors import Refusal
from compute.core.jobs import Job
from compute.homework import answers, gather, marks
from compute.homework.hand_in import file_name
from compute.homework.marks import MARKS
from compute.lessons.lesson import Lesson, shipped_lesson
from tests.bowl_homework import LESSON, bowl, hand_in, right_answers


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


@pytest.fixture
def marked(tmp_path):
    def marked(files, text=LESSON):
        for name, data in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(data)
        return MARKS(lesson=bowl(text), places=[tmp_path]).result()

    return marked


def test_each_student_is_marked_by_their_own_variant(marked):
    files = {
        "a": hand_in("b1"),
        "b": hand_in("b2", right_answers("b1")),
        "c": hand_in("007", {2: 1}, name="=1+1"),
    }
    result = marked(files)
    assert result.table() == {
        "id": ["007", "b1", "b2"],
        "name": ["=1+1", "王小明", "王小明"],
        "score": [0, 5.5, 2],
        "out_of": [5.5] * 3,
        "step_2": [0, 1, 1],
        "step_3": [0, 2.5, 0],
        "step_4": [0, 1, 0],
        "step_5": [0, 1, 1],
    }
    assert (result.left_out, result.remarks) == ([], [])
    assert (result.count(3, right=False), result.unanswered(3)) == (1, 1)


@pytest.mark.parametrize(
    ("step", "given", "right", "remark"),
    [
        (2, 2.0, True, ""),
        (2, " b ", True, ""),
        (2, "2", True, ""),
        (2, 1, False, ""),
        *((2, each, False, "not one of the choices") for each in (0, 3, -1, True, 1.5, math.nan, [1, 2])),
        *((3, each, False, "not a number") for each in (math.nan, math.inf, 10**400, True, [1], "many")),
        (3, f"{right_answers('b1')[3]:.6f}".replace(".", ","), True, ""),
        (4, "({}, {})".format(*right_answers("b1")[4]), True, ""),
        *((4, each, False, "not a point") for each in (1, [1], [1, 2, 3], [math.nan, 0], ["a", "b"])),
        (5, {"racers": {"0": {"LR": 0.1}}}, True, ""),
        (5, {"racers.0.lr": 0.1, "steps": 30, "view.panel": "map"}, True, ""),
        (5, {"racers.0.lr": 0.03}, False, ""),
        (5, {"racers.0.lr": 0.2499, "view.frame": 1}, False, ""),
        (5, {"racers.0.lr": 0.03, "steps": 3000}, False, "changes steps, which the challenge keeps fixed"),
        (5, {"formula": "0x"}, False, "changes formula"),
        (5, {"racers.0.lr": -1}, False, "racers.0.lr"),
        *(
            (5, {key: 1}, False, "counts as wrong")
            for key in ("racers.9.lr", "racers.x", "steps.a.b", "", "lab")
        ),
        (5, 0.1, False, "not a table"),
    ],
)
def test_answers_as_people_type_them(marked, step, given, right, remark):
    result = marked({"a.toml": hand_in("b1", {step: given})})
    assert result.students[0].right == {step: right}
    assert [remark in line for line in result.remarks] == [True] * bool(remark)


def test_a_step_given_twice_counts_once_and_others_are_passed_over(marked):
    entries = [
        {"step": step, "given": given} for step, given in ((2, 2), (2, 1), (1, 1), (99, 1), (-1, 1), ("x", 1))
    ]
    result = marked({"a.toml": tomli_w.dumps({"id": 1104, "lesson": " a BOWL", "answers": entries}).encode()})
    assert (result.table()["id"], result.table()["score"]) == (["1104"], [0])
    assert [
        "twice" in result.remarks[0],
        "names no step" in result.remarks[1],
        "no question" in result.remarks[2],
    ] == [True] * 3


def test_what_cannot_be_marked_is_listed_and_the_rest_go_on(marked):
    earlier, later = (datetime(2026, 3, day, tzinfo=UTC) for day in (1, 2))
    result = marked(
        {
            "1 first.toml": hand_in("b1", {}, saved=earlier),
            "2 again.toml": hand_in(" B1", saved=later),
            "3 cut.toml": hand_in("b3")[:-9],
            "4 other.toml": hand_in("b4", lesson="A valley\x1b[2J"),
            "5 empty.toml": b"",
            "6 lesson.slopewise": LESSON.encode(),
            "7 essay.docx": zipped({"[Content_Types].xml": "", "word/document.xml": ""}),
            "8 cut.zip": zipped({"a": hand_in("b8")})[:-30],
            "9 photo.png": b"\x89PNG\r\n\x1a\n\0\0\xff\xfe\x81",
            "07.toml": hand_in("07"),
            "7.toml": hand_in(7),
        }
    )
    assert (result.table()["id"], result.table()["score"]) == (["07", "7", "B1"], [5.5] * 3)
    assert sorted(line[0] for line in result.left_out) == list("13456789")
    assert "1 first.toml: The id B1 is repeated. Only 2 again.toml was marked." in result.left_out
    assert "\x1b" not in "".join(result.left_out)


def test_what_a_course_website_gives(marked):
    inner = zipped({"me/answers.TXT": b"\xef\xbb\xbf" + hand_in("b2"), "__MACOSX/me/._answers.TXT": b"\0\5"})
    website = {
        "Wang Xiaoming_123_assignsubmission_file_/b1.toml": hand_in("b1"),
        "lihua_LATE_45_678_homework-1.ZIP": inner,
        "windows\\notepad.toml.txt": hand_in("b3").decode().replace("\n", "\r\n").encode("utf-16"),
        "../outside.toml": hand_in("b4"),
        "empty/": b"",
        ".DS_Store": b"\0",
    }
    result = marked({"week 5/Download.Zip": zipped(website), ".git/config": b"?", "Thumbs.db": b"?"})
    assert (result.table()["score"], result.left_out) == ([5.5] * 4, [])
    assert set(result.table()["name"]) == {"王小明"}


def test_one_students_bomb_does_not_stop_the_marking(marked, monkeypatch):
    monkeypatch.setattr(gather, "MAX_UNPACKED", 20_000_000)
    deep = hand_in("b9")
    for _level in range(5):
        deep = zipped({"in.zip": deep})
    website = {
        "a.zip": zipped({str(number): b" " * 2_000_000 for number in range(30)}),
        "b.zip": deep,
        "c.zip": zipped({"x": hand_in("b8")}, zipfile.ZIP_BZIP2),
        "d.toml": hand_in("b1"),
    }
    result = marked({"all.zip": zipped(website)})
    assert result.table()["id"] == ["b1"]
    assert len(result.left_out) < 10
    for said in ("far too large", "holds too much", "too many zips", "unusual way"):
        assert any(said in line for line in result.left_out), said


def test_a_run_that_takes_too_long_is_left_to_the_lecturer(marked, monkeypatch):
    monkeypatch.setattr(marks, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr(marks, "PATIENCE_FACTOR", 0)
    text = LESSON.replace('free = ["racers.0.lr"]', 'free = ["racers.0.lr", "steps"]')
    result = marked({"a": hand_in("b1", {2: 2, 5: {"steps": 1_000_000}})}, text)
    assert (result.table()["score"], result.table()["step_5"]) == ([1], [""])
    assert "took too long" in result.remarks[0]


def test_equal_scenes_share_one_run(marked, monkeypatch):
    started, updates = [], Job.updates
    monkeypatch.setattr(Job, "updates", lambda job: started.append(job.name) or updates(job))
    marked({f"{number}": hand_in(number, {2: 2, 5: {"racers.0.lr": 0.1}}) for number in range(20)})
    assert started.count("paths") == 4 + 1  # The lecturer's own four, and the one answer.


def test_a_fault_in_the_lesson_stops_the_marking(marked):
    with pytest.raises(Refusal, match=r"Step 3.*racer1_los"):
        marked({"a": hand_in("b1")}, LESSON.replace('fact = "racer1_loss"\n', 'fact = "racer1_los"\n'))


def test_a_lesson_that_changed_after_it_went_out_is_pointed_out(marked):
    assert "have changed" in marked({"a": hand_in("b1", edition="0badcafe")}).remarks[0]


def challenge(scene, *free):
    goal = 'goals = [{ fact = "step", below = 0 }]'
    return bowl(
        f"[[steps]]\n{scene}\n[steps.question]\nkind = 'challenge'\nask = ''\n{goal}\nfree = {list(free)}"
    ).steps[0]


def test_an_answer_cannot_name_a_file(tmp_path):
    (table := tmp_path / "private.csv").write_text("x,y\n1,2\n")
    with pytest.raises(Refusal, match="uses a file"):
        answers.attempt(
            challenge("scene.lab = 'networks'", "data"), {"data": {"source": "table", "table": str(table)}}
        )


@pytest.mark.parametrize(
    "edits",
    [
        [{"racers.0.lookahead": None, "racers.1.sam": {"radius": 0.1}}],
        [{"racers": [{"optimizer": "adam"}]}],
        [{"racers.1.optimizer": "lion"}, {"racers.1.beta2": 0.999}],
        [{"racers.2.rule": "θ = θ - B g", "racers.2.settings": {"B": 0.25}}],
    ],
)
def test_a_students_settings_survive_the_hand_in(edits):
    racers = "[{ lookahead = {} }, { optimizer = 'adam' }, { rule = 'θ = θ - a g', settings = { a = 1 } }]"
    step = challenge(f"scene = {{ lab = 'race', racers = {racers} }}", "racers")
    scene = step.scene
    for each in edits:
        scene = scene.edit(each)
    again = answers.attempt(step, tomllib.loads(tomli_w.dumps(answers.changes_made(step, scene))))
    assert [(each.optimizer, each.values, each.lookahead, each.sam) for each in again.racers] == [
        (each.optimizer, each.values, each.lookahead, each.sam) for each in scene.racers
    ]


@pytest.mark.parametrize(
    ("parts", "name"),
    [
        (("b1104", "王小明", "A bowl"), "b1104_王小明_A-bowl"),
        (("../..", 'a/b\\c:*?"<>|', ""), "a-b-c_homework"),
        (("con", "…", ""), "con_homework"),
        ((".", "", ""), "homework"),
        (("𠀀" * 99,) * 3, "_".join(["𠀀" * 18] * 3)),
    ],
)
def test_any_name_makes_a_safe_file_name(parts, name):
    assert file_name(*parts) == name


@pytest.mark.parametrize(
    "name", ["critical-points", "momentum", "schedules", "classification", "generalization"]
)
def test_the_courses_own_solutions_earn_the_mark(name, tmp_path):
    (step,) = (
        each for each in shipped_lesson(name).steps if each.question and each.question.kind == "challenge"
    )
    for student, scene in (("1", step.reveal), ("2", step.scene)):
        (tmp_path / student).write_bytes(hand_in(student, {1: answers.changes_made(step, scene)}))
    result = MARKS(lesson=Lesson(title="A bowl", steps=(step,)), places=[tmp_path]).result()
    assert (result.table()["score"], result.remarks) == ([1, 0], [])
