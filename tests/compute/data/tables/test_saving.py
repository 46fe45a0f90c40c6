"""One table, saved in every usual way, and files that are damaged."""

import contextlib
import csv
import io
import random
import zipfile

import numpy as np
import openpyxl
import pytest

from compute.core.errors import Refusal
from compute.data.tables import limits
from compute.data.tables.reader import TableFile

WORDS = {
    "gbk": ("长度", "重量", "种类", "猫", "狗"),
    "cp950": ("長度", "重量", "類別", "貓", "狗"),
    "cp1252": ("größe", "gewicht", "art", "tern", "gull"),
    "utf-16": ("长度", "größe", "kind", "貓", "gull"),
    "utf-8-sig": ("wing length", "mass, g", "kind", "Arctic tern", "gull"),
}


def rows_of(words, count=30, seed=0):
    chance = random.Random(seed)
    body = [[round(chance.gauss(3, 1), 2), chance.randrange(900), words[3 + n % 2]] for n in range(count)]
    return [list(words[:3]), *body]


def as_text(rows, separator=",", mark=".", **style):
    text = io.StringIO()
    cells = [[str(cell).replace(".", mark) for cell in row] for row in rows]
    csv.writer(text, delimiter=separator, **style).writerows(cells)
    return text.getvalue()


def as_workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def check(data, rows, headed=True):
    assert data.inputs.tolist() == [row[:2] for row in rows[1:]]
    assert [data.classes[label] for label in data.labels] == [row[2] for row in rows[1:]]
    assert [*data.features, data.target] == (rows[0] if headed else ["1", "2", "3"])


@pytest.mark.parametrize("seed", range(150))
def test_a_table_reads_the_same_however_it_is_saved(load, seed):
    chance = random.Random(seed)
    encoding, headed = chance.choice(list(WORDS)), chance.random() < 0.8
    rows = rows_of(WORDS[encoding], chance.choice([8, 30, 1000]), seed)
    separator, mark = chance.choice([",.", ",,", ";,", ";.", "\t.", "\t,", " .", " ,", "|."])
    style = {"lineterminator": chance.choice(["\n", "\r\n", "\r"]), "quoting": chance.choice([0, 0, 1])}
    title = chance.choice([[], [["Birds"], []]]) if headed else []
    if not headed:
        encoding = "utf-8"  # Two characters alone do not tell an encoding.
    text = as_text([*title, *rows[not headed :], *[[]] * chance.randrange(3)], separator, mark, **style)
    check(load(text.encode(encoding)), rows, headed)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("  1.5   20  a\n 12.5    3  b\n", ("", "", "")),
        ("1.5\t\t20\ta\n12.5\t3\tb\n", ("", "", "")),
        ('1.5  20\t"a"\n12.5  3\t"b"\n', ("", "", "")),
        ("1,5 20 a\n12,5 3 b\n", ("", "", "")),
        ("1.5, 20, a\n12.5, 3, b\n", ("", "", "")),
        ("# Made on Monday\n# u v k\n1.5 20 a\n12.5 3 b\n", ("u", "v", "k")),
        ("u，v，k\n1.5，20，a\n12.5，3，b\n", ("u", "v", "k")),
        ('"u" "v" "k"\n"1" 1.5 20 "a"\n"2" 12.5 3 "b"\n', ("u", "v", "k")),
        ("u,v,k\n150%,$20,a\nu,v,k\n1250%,$3.00,b\n", ("u", "v", "k")),
        ("2,2,tern,gull\n1.5,20,0\n12.5,3,1\n", ("", "", "")),
    ],
)
def test_other_ways_to_write_columns(text, names):
    table = TableFile(text.encode(), "data.txt").table()
    assert table.names == names
    assert [table.numbers(at, table.cells(at)).tolist() for at in (0, 1)] == [[1.5, 12.5], [20, 3]]


@pytest.mark.parametrize("text", ["u v k\n1 2 a\n3 b\n4 5 a\n", "wing length mass kind\n1 2 a\n3 4 b\n"])
def test_cells_between_spaces_are_never_shifted(load, text):
    with pytest.raises(Refusal, match="cells, not"):
        load(text)


@pytest.mark.parametrize("classes", [("tern", "gull"), (0, 1)])
@pytest.mark.parametrize("headings", [("0", "1", "label"), ("0", "1", "2"), ("1400", "5000", "kind")])
def test_headings_may_be_numbers(load, headings, classes):
    rows = rows_of((*headings, *map(str, classes)))
    check(load(as_text(rows)), rows)


def test_words_alone_may_have_a_header_or_none(load):
    body = "low,small,no\nhigh,small,yes\nlow,big,yes\nhigh,big,no\n"
    assert (load(body).target, load("price,size,buy\n" + body).target) == ("3", "buy")
    assert load(body).inputs.tolist() == load("price,size,buy\n" + body).inputs.tolist()


def test_the_scene_settles_a_doubtful_header(load):
    text = "0,1,2\n" + "1,0,2\n2,1,0\n0,2,1\n" * 3
    with pytest.raises(Refusal) as refusal:
        load(text)
    assert refusal.value.key == "data.header"
    assert [len(load(text, header=header).inputs) for header in (True, False)] == [9, 10]


def test_a_workbook_gives_its_first_table_or_the_sheet_that_is_named(load):
    first, second = rows_of(WORDS["gbk"]), rows_of(WORDS["cp950"], seed=1)
    book = as_workbook(Cover=[["Marks"]], 一班=[["Title"], [], *([None, *row] for row in first)], Two=second)
    check(load(book), first)
    check(load(book, sheet="two"), second)
    with pytest.raises(Refusal, match="Two") as refusal:
        load(book, sheet="twoo")
    assert refusal.value.key == "data.sheet"


def test_a_workbooks_cells_keep_their_meaning(load):
    rows = [["x", "note", "label"], [1.234, "0,5", True], [567, "", False], ["#N/A", "", True]]
    data = load(as_workbook(Sheet=rows))
    assert (data.inputs.tolist(), data.classes) == ([[1.234], [567]], ("FALSE", "TRUE"))


def test_a_workbook_past_a_limit_is_refused_unread(load, monkeypatch):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["CZ900000"] = 1
    book.save(file)
    with pytest.raises(Refusal, match="reaches row 900,000 and column 104"):
        load(file.getvalue())
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1_000_000)
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", " " * 1_000_001)
    with pytest.raises(Refusal, match="unpacks to more than the limit of 1 MB"):
        load(file.getvalue())


def test_a_damaged_file_gives_finite_examples_or_a_refusal(load):
    chance, rows, read = random.Random(0), rows_of(WORDS["gbk"], 12), 0
    files = [as_text(rows).encode("gbk"), as_text(rows, " ").encode("utf-16"), as_workbook(Sheet=rows)]
    pieces = [b"", b",", b";", b" ", b'"', b"\n", b"\0", b"\xff", b"NA", b"1e999", b"#", b"%", b"0,1,2\n"]
    for _trial in range(900):
        content = bytearray(chance.choice(files))
        for _change in range(chance.randint(1, 3)):
            at = chance.randrange(len(content) + 1)
            content[at : at + chance.choice([0, 1, 5, 200])] = chance.choice(pieces)
        try:
            data = load(bytes(content), standardize=True)
        except Refusal:
            continue
        read += 1
        assert np.isfinite(data.inputs).all() and np.isfinite(data.values).all()
        assert data.coding.shape == data.shape
    assert read > 50


def test_a_workbook_with_damaged_xml_gives_examples_or_a_refusal(load):
    chance, read = random.Random(0), 0
    with zipfile.ZipFile(io.BytesIO(as_workbook(Sheet=rows_of(WORDS["gbk"], 12)))) as whole:
        parts = {name: whole.read(name) for name in whole.namelist()}
    pieces = [b"", b"0", b"99999", b"-", b"Z", b"<", b'"', b"\xff", b"&x;", b"<c/>", b"<v>7</v>", b"<si/>"]
    for _trial in range(400):
        sheet = bytearray(parts["xl/worksheets/sheet1.xml"])
        at = chance.randrange(len(sheet))
        sheet[at : at + chance.choice([0, 1, 5])] = chance.choice(pieces)
        with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
            for name, part in (parts | {"xl/worksheets/sheet1.xml": sheet}).items():
                archive.writestr(name, part)
        with contextlib.suppress(Refusal):
            assert np.isfinite(load(file.getvalue()).inputs).all()
            read += 1
    assert read > 20
