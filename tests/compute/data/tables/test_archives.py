"""Small workbooks that would take gigabytes to read, and their harmless relatives."""

import io
import zipfile

import pytest

from compute.core.errors import Refusal
from compute.data.tables.archives import check_archive

NUMBER = 'office:value-type="float" office:value'


def zipped(parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return file.getvalue()


def excel(*sheets, shared=()):
    texts = "".join(f"<si><t>{text}</t></si>" for text in shared)
    parts = {f"xl/worksheets/{n}.xml": f"<sheetData>{rows}</sheetData>" for n, rows in enumerate(sheets)}
    return zipped(parts | {"xl/sharedStrings.xml": f"<sst>{texts}</sst>"})


def open_document(rows):
    sheet = f'<office:spreadsheet><table:table table:name="S">{rows}</table:table></office:spreadsheet>'
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest></manifest:manifest>",
            "content.xml": sheet,
        }
    )


def row(*cells, times=1):
    return f'<table:table-row table:number-rows-repeated="{times}">{"".join(cells)}</table:table-row>'


def cell(attributes="", text="", times=1):
    return f'<table:table-cell table:number-columns-repeated="{times}" {attributes}>{text}</table:table-cell>'


def words(text):
    return cell('office:value-type="string"', f"<text:p>{text}</text:p>")


BOMBS = {
    "a far cell": (excel('<row><c r="CZ900000"><v>1</v></c></row>'), "row 900,000 and column 104"),
    "cells with no place": (
        excel("<row/>" * 999 + f"<row>{'<c/>' * 5999}<c><v>1</v></c></row>"),
        "column 6,000",
    ),
    "many sheets": (excel(*['<row><c r="J300000"><v>1</v></c></row>'] * 2), "5,000,000 cells"),
    "a shared text": (
        excel('<row><c t="s"><v>1</v></c></row>' * 4000, shared=["a", "b" * 30_000]),
        "unpacks",
    ),
    "repeated cells": (open_document(row(cell(f'{NUMBER}="1"', times=100), times=900_000)), "row 900,000"),
    "a repeated text": (open_document(row(words("a" * 30_000), times=4000)), "unpacks"),
    "repeated spaces": (open_document(row(words('<text:s text:c="200000000"/>'))), "unpacks"),
}


@pytest.mark.parametrize("name", BOMBS)
def test_a_bomb_is_refused_before_it_is_read(name):
    content, reason = BOMBS[name]
    assert len(content) < 5000
    with pytest.raises(Refusal, match=reason):
        check_archive(content, "mine")


def test_far_formatting_and_one_long_note_are_harmless():
    rows = (
        '<row><c t="s"><v>0</v></c></row>' * 4000 + '<row><c t="s"><v>1</v></c><c r="XFD900000" s="1"/></row>'
    )
    check_archive(excel(rows, shared=["a", "b" * 30_000]), "mine")


def test_the_empty_margins_that_libreoffice_writes_are_harmless(load):
    body = (row(cell(f'{NUMBER}="{n}.5"'), words("ab"[n % 2]), cell(times=16_382)) for n in range(4))
    margin = row(cell(times=16_384), times=1_048_571)
    data = load(open_document(row(words("size"), words("kind")) + "".join(body) + margin))
    assert (data.inputs.ravel().tolist(), data.classes) == ([0.5, 1.5, 2.5, 3.5], ("a", "b"))
