"""Which columns are predicted, learned from and left out."""

import pytest

from compute.core.errors import Refusal

ROWS = range(30)
COLUMNS = {
    "size": [f"{n * 7 % 11}.5" for n in ROWS],
    "salary": [1000 * (n * 17 % 31) for n in ROWS],
    "flag": [n % 2 for n in ROWS],
    "sex": ["fm"[n % 3 > 0] for n in ROWS],
    "count": [n + 1 for n in ROWS],
    "shuffled": [n * 7 % 30 for n in ROWS],
    "year": [1990 + n for n in ROWS],
    "serial": [15_000_000 + 977 * n for n in ROWS],
    "name": [f"bird {chr(65 + n)}{n}" for n in ROWS],
    "ticket": [f"PC {n}" if n % 5 < 2 else 3000 + 13 * n for n in ROWS],
    "doors": [("2", "3", "4", "5more")[n % 4] for n in ROWS],
    "day": [f"2024-01-0{n % 3 + 1}" for n in ROWS],
    "when": [("5-Jan-26", "12 March 2025", '"Sept. 3, 2024"')[n % 3] for n in ROWS],
    "month": [("May", "June", "July")[n % 3] for n in ROWS],
    "sparse": ["" if n % 4 else n for n in ROWS],
    "same": ["checked"] * 30,
}


def table(layout):
    """From "heading:content" for each column; a lone word is both."""
    pairs = [(part.split(":") * 2)[:2] for part in layout.split(",")]
    columns = [[heading, *COLUMNS[content]] for heading, content in pairs]
    return "".join(",".join(map(str, row)) + "\n" for row in zip(*columns, strict=True))


@pytest.mark.parametrize(
    ("layout", "target", "left_out"),
    [
        ("size,salary,flag", "flag", []),
        ("Class:flag,sex,size", "Class", []),
        ("x:size,y:salary,sex", "sex", []),
        ("n:count,size,flag", "flag", ["n"]),
        ("n:shuffled,size,flag", "flag", ["n"]),
        ("size,rank:shuffled,flag", "flag", []),
        ("year,size,flag", "flag", []),
        ("x:count,y:size", "y", []),
        ("id:serial,x:count,y:size", "y", ["id"]),
        ("x:size,z:salary,y:count", "y", []),
        ("User ID:serial,size,flag", "flag", ["User ID"]),
        ("size,PassengerId:serial,学号:serial,flag", "flag", ["PassengerId", "学号"]),
        ("Store ID:flag,paid:serial,heat index:serial,says_no:serial,size", "size", []),
        ("ID:flag,size,salary", "salary", ["ID"]),
        ("name,size,flag,notes:sparse,same", "flag", ["name", "notes", "same"]),
        ("size,flag,name", "flag", ["name"]),
        ("ticket,day,size,doors,sex", "sex", ["ticket", "day"]),
        ("when,size,flag", "flag", ["when"]),
        ("month,size,sex", "sex", []),
    ],
)
def test_a_clear_table_needs_no_settings(load, layout, target, left_out):
    report = load(table(layout)).coding.report()
    headings = [part.split(":")[0] for part in layout.split(",")]
    assert (report["target"], report["columns_left_out"]) == (target, left_out)
    assert report["features"] == [each for each in headings if each not in (target, *left_out)]


@pytest.mark.parametrize(
    ("layout", "candidates"),
    [
        ("User ID:serial,sex,salary,Purchased:flag", "“sex”, “Purchased”."),
        ("y:flag,size,salary", "“y”, “salary”."),
        ("标签:flag,size,salary", "“标签”, “salary”."),
    ],
)
def test_a_doubtful_target_is_asked_for(load, layout, candidates):
    with pytest.raises(Refusal) as refusal:
        load(table(layout))
    assert refusal.value.key == "data.target"
    assert refusal.value.message.endswith(candidates)
    assert load(table(layout), target="SALARY").target == "salary"


def test_the_scene_overrules_every_guess(load):
    data = load(table("count,size,sex,name"), target="size", use=["count"], ignore=["sex"])
    assert (data.features, data.coding.left_out) == (("count",), ("sex", "name"))
    assert load(table("count,size,sex"), target="count").values.tolist() == COLUMNS["count"]


def test_a_repeated_heading_keeps_its_text_and_is_chosen_by_its_number(load):
    text = table("m:size,m:salary,sex")
    assert load(text).coding.report()["features"] == ["m", "m"]
    data = load(text, target="m (2)")
    assert (data.target, data.values.tolist()) == ("m", COLUMNS["salary"])
    with pytest.raises(Refusal, match=r"two columns.*m \(1\), m \(2\)"):
        load(text, target="m")
