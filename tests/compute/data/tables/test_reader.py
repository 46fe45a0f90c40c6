import csv
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from compute.core.errors import Refusal
from compute.data.pictures.collection import COUNTS, PictureData
from compute.data.tables import limits
from compute.data.tables.reader import Table, read_table


def table_of(folder, text, needs=()):
    path = folder / "data.csv"
    path.write_bytes(text.encode())
    return read_table(path, needs)


def numbers(table, column, whole=False):
    return table.numbers(column, table.texts(column), whole)


@pytest.mark.parametrize("needs", [(), ("x", "label")])
@pytest.mark.parametrize(
    "text",
    [
        "x,label\n1.5,a\n-20,b\n",
        "\ufeffLabel;X\r\na;1,5\r\nb;-20\r\n",
        "x\tlabel\r1,5\ta\r−20\tb",
        '"x","label"\n"1,5","a"\n"-20","b" \n',
        "My data\n\nx , label\n 1.5 , a\n\n,\n-2e1,\tb\n\n",
        "Sizes, in metres\nBy hand, twice\nx;label;;\n1,5;a;;\n-20;b;;\n",
        "Sizes, 2026\nx,label\n1.5,a\n-20,b\n",
        "Sizes, in metres\n\nx,label\n1.5,a\n-20,b\n",
        "sep=;\nx;label\n1.5;a\n-20;b\n",
        ",x,label\n0,1.5,a\n1,-20,b\n",
        ",Title,\n,,\n,x,label\n,１．５,a\n,-20,b\n",
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(tmp_path, text, needs):
    table = table_of(tmp_path, text, needs)
    assert len(table.names) == 2
    assert numbers(table, table.index("x")).tolist() == [1.5, -20]
    assert table.texts(table.index("label")) == ("a", "b")


def test_a_table_without_a_header_loses_no_row(tmp_path):
    table = table_of(tmp_path, "a;1,5\nb;2,5\n")
    assert table.names == ("", "")
    assert numbers(table, 1).tolist() == [1.5, 2.5]


@pytest.mark.parametrize(
    ("text", "whole", "expected"),
    [
        ('n,k\n"4,580",a\n900,b', True, [4580, 900]),
        ("n;k\n4.580;a\n900;b", True, [4580, 900]),
        ("n;k\n4\u00a0580;a\n900,0;b", True, [4580, 900]),
        ("n;k\n1.234,5;a\n2.000;b", False, [1234.5, 2000]),
        ("n\tk\n1,234\t0,5\n900\t1", False, [1.234, 900]),
        ("n,k\n1.234,a\n900,b", False, [1.234, 900]),
    ],
)
def test_thousands_are_told_from_decimals(tmp_path, text, whole, expected):
    assert numbers(table_of(tmp_path, text), 0, whole).tolist() == expected


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x,y\n1,2\n\n3,four\n", ["row 4", "“y”", "four"]),
        ("x,y\n1,2\n3\n", ["row 3", "“y”", "empty"]),
        ("1,\n3,4\n5,6\n", ["row 1", "empty"]),
        ("x,y\n1,2\n3,4,5\n", ["row 3", "column 3"]),
        ("x,y\n1,2,5\n3,4,5\n", ["column 3", "comma"]),
        ("x,y\n1,inf\n2,3\n", ["row 2", "inf"]),
        ("x,y\n1,1e999\n", ["row 2", "too large"]),
        ("x;y\n1;1,5\n2;2.5\n", ["row 3", "decimal mark"]),
        ("x\ty\n1\t1,234\n2\t567\n", ["row 2", "thousands"]),
        ('x,y\n1,"2\n3,4\n', ["row 2", "quotation"]),
        ("0,1,2\n5,6,7\n", ["row 1", "headings"]),
        ("x,y\na,1\nb,2\nTotal,3\n", ["row 4", "total"]),
        ("x,y\n", ["no rows"]),
        ("", ["no rows"]),
    ],
)
def test_a_doubtful_table_is_refused_with_its_place(tmp_path, text, words):
    with pytest.raises(Refusal) as refusal:
        numbers(table_of(tmp_path, text), 1)
    assert all(word in str(refusal.value) for word in words), refusal.value


@pytest.mark.parametrize(("text", "word"), [("lable,count\na,1", "lable"), ("label,Label\na,1", "two")])
def test_a_needed_column_must_be_there_once(tmp_path, text, word):
    with pytest.raises(Refusal, match=word):
        table_of(tmp_path, text, ["label"])


def test_too_many_cells_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 10)
    with pytest.raises(Refusal, match="limit"):
        table_of(tmp_path, "x,y\n" + "1,2\n" * 10)


def test_too_many_columns_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_COLUMNS", 2)
    assert len(table_of(tmp_path, "x,y\n1,2\n").names) == 2
    with pytest.raises(Refusal, match="limit of 2 columns"):
        table_of(tmp_path, "x,y,z\n1,2,3\n")


@pytest.mark.parametrize("row", ["1,a\n", "1,a\r", '1,a\r\n,\r\n"",""\r\n', '1,"a\nb\nc"\n', '1,5" nail\n'])
def test_only_rows_of_data_count_towards_the_limit(tmp_path, row):
    path = tmp_path / "data.csv"
    path.write_bytes(("My data\n\nx,label\n" + row * 300).encode())
    assert len(read_table(path, max_rows=300).rows) == 300
    with pytest.raises(Refusal, match="limit of 299 rows"):
        read_table(path, max_rows=299)


def test_too_many_rows_are_refused_without_reading_them(tmp_path):
    path = tmp_path / "data.csv"
    path.write_text("x,y\n" + "1,2\n" * 300 + '1,"2"2\n' + "1,2\n" * 300)
    with pytest.raises(Refusal, match="limit of 500 rows"):
        read_table(path, max_rows=500)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(st.from_regex(r"-?[01]{0,2}(\.500|\.5|\.){0,2}(e-?1?)?", fullmatch=True), min_size=1),
    st.booleans(),
)
def test_plain_columns_read_as_typeset_ones_do(cells, whole):
    def outcome(cells):
        try:
            table = Table("data.csv", ("x",), ";", [0], list(zip(cells)), range(len(cells)))
            return repr(numbers(table, 0, whole).tolist())
        except Refusal:
            return None

    assert outcome(cells) == outcome([cell.replace("1", "１").replace("0", "０") for cell in cells])


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.lists(st.tuples(st.floats(-1, 1), st.text('ab,;"中', min_size=1)), min_size=1, max_size=8),
    st.sampled_from(",;\t"),
    st.sampled_from(".,"),
)
def test_what_the_csv_module_writes_comes_back(tmp_path_factory, rows, separator, mark):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL)
    writer.writerows([("x", "label"), *((repr(x).replace(".", mark), label) for x, label in rows)])
    table = table_of(tmp_path_factory.mktemp("table"), text.getvalue())
    np.testing.assert_array_equal(numbers(table, 0), [x for x, label in rows])
    assert list(table.texts(1)) == [label for x, label in rows]


def test_a_class_of_counts_may_be_spelt_in_several_ways(tmp_path):
    (tmp_path / "counts.csv").write_bytes("label,count\nCafé,1\ncafe\u0301,2\ntea,3\nｔｅａ.,4".encode())
    collection = COUNTS(data=PictureData.parse({"table": "counts.csv"}, tmp_path)).result()
    assert (collection.names, collection.labels.tolist()) == (("Café", "tea"), [0, 0, 1, 1])
