"""The guide from the course's equations to the code cites only what exists."""

import ast
import re
from pathlib import Path

GUIDE = Path(__file__).parent.parent / "docs" / "guide.md"


def defined(body, prefix=""):
    """The names that a file defines itself, with those in its classes as `Class.name`."""
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield prefix + node.name
        if isinstance(node, ast.ClassDef):
            yield from defined(node.body, f"{node.name}.")
        if isinstance(node, ast.Assign | ast.AnnAssign):
            yield prefix + ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target)


def test_every_section_of_the_course_leads_to_files_and_names_that_exist():
    sections = re.split(r"^## ", GUIDE.read_text("utf-8"), flags=re.M)[1:]
    assert [section[0] for section in sections] == list("12345678")
    for section in sections:
        rows, file = re.findall(r"^\|.*", section, re.M)[2:], None
        assert rows
        for row in rows:
            _equation, place, names = row.strip("| ").split(" | ")
            if place != "the same":
                text, link = re.fullmatch(r"\[(.+)\]\((.+)\)", place).groups()
                assert link == f"../compute/{text}"
                file = GUIDE.parent / link
            known = set(defined(ast.parse(file.read_text("utf-8")).body))
            assert {name.strip("`") for name in names.split(", ")} <= known, row
