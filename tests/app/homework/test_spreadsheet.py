import openpyxl
import pytest

from app.homework.spreadsheet import save_marks
from compute.core.errors import Refusal
from compute.homework.hand_in import HandIn
from compute.homework.marks import Marks, Student

PEOPLE = ("007", "王小明"), ("123456789012345678", "=1+1"), ("1e5", "{=A1}"), ("3-4", "<r>a</r>")
MARKS = Marks({2: 0.5, 3: 1}, [Student("", HandIn(*each, "", {}), {2: True, 3: None}) for each in PEOPLE])


def test_names_and_ids_stay_text_in_a_workbook(tmp_path):
    save_marks(MARKS, path := tmp_path / "marks.xlsx")
    headings, *rows = openpyxl.load_workbook(path).active.rows
    assert [cell.value for cell in headings] == ["id", "name", "score", "out_of", "step_2", "step_3"]
    assert [[cell.value for cell in row] for row in rows] == [[*each, 0.5, 1.5, 0.5, None] for each in PEOPLE]
    assert {cell.data_type for row in rows for cell in row[:2]} == {"s"}


def test_the_marks_never_replace_a_lesson(tmp_path):
    with pytest.raises(Refusal, match="must end in"):
        save_marks(MARKS, tmp_path / "own.slopewise")
