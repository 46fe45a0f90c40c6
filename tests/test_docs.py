import re
import tomllib
from pathlib import Path

import pytest

from compute.labs.storage import is_lesson, parse_scene
from compute.lessons.lesson import parse_lesson
from scripts import reference

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def test_the_reference_is_up_to_date():
    assert reference.PAGE.read_text("utf-8") == reference.page(), "run python -m scripts.reference"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_examples_load(page):
    text = page.read_text("utf-8")
    for target in re.findall(r"\]\((?!http)([\w./-]+)[)#]", text):
        assert (page.parent / target).exists(), target
    for table in map(tomllib.loads, re.findall(r"^```toml\n(.*?)```", text, re.S | re.M)):
        if is_lesson(table):
            parse_lesson(table)
        elif "lab" in table:
            parse_scene(table)
