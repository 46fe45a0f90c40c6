"""The catalogues are whole and current, and say nothing in symbols that the English does not."""

import re

import opencc
import pytest
from babel.messages.catalog import Catalog

from scripts import translate

MARKUP = re.compile(r"\[\[.*?\]\]|\$[^$]+\$|\{[^{}]*\}|\*\*|\n|\(\*\.[^)]*\)")


@pytest.fixture(scope="module")
def simplified():
    return translate.simplified()


def pairs(catalogue):
    for message in catalogue:
        if message.id and message.string:
            yield (message.id[1], message.string[0]) if message.pluralizable else (message.id, message.string)


def markup(text):
    return sorted(MARKUP.findall(text)), [key.upper() for key in re.findall(r"&(\w)", text)]


def test_every_text_is_translated(simplified):
    assert len(simplified) > 2000
    assert translate.untranslated(simplified) == []


def test_the_files_are_current():
    outputs = translate.outputs().items()
    stale = [path for path, data in outputs if path.read_bytes().splitlines() != data.splitlines()]
    assert stale == [], "Run `python -m scripts.translate`."


@pytest.mark.parametrize("convert", [lambda same: same, translate.traditional], ids=["zh_CN", "zh_TW"])
def test_placeholders_facts_formulas_and_mnemonics_are_kept(simplified, convert):
    texts = pairs(convert(simplified))
    assert [chinese for english, chinese in texts if chinese and markup(english) != markup(chinese)] == []


def test_no_sentence_is_merely_copied(simplified):
    assert [text for text, chinese in pairs(simplified) if text == chinese and text.count(" ") > 1] == []


def test_the_simplified_catalogue_has_no_traditional_characters(simplified):
    converter = opencc.OpenCC("t2s")
    assert [chinese for _english, chinese in pairs(simplified) if converter.convert(chinese) != chinese] == []


def test_text_is_found_wherever_it_is_marked():
    code = """N_("a"); f"{_('b')}!"; ngettext("c", "d", 2); _(name); print("e")"""
    assert list(translate.marked(code)) == ["a", "b", ("c", "d")]


@pytest.mark.parametrize(
    ("mainland", "taiwan"),
    [
        ("每个参数的学习速率", "每個參數的學習率"),
        ("局部最小点的概率", "局部最小點的機率"),
        ("第 {row} 行，“{column}”列", "第 {row} 列，「{column}」欄"),
        ("8 个中的最大曲率", "8 個中的最大曲率"),
        ("梯度的模", "梯度的長度"),
        ("更复杂的模型", "更複雜的模型"),
        ("通过权重改变它，梯度无法通过", "透過權重改變它，梯度無法通過"),
        ("偏导数组成的向量", "偏微分組成的向量"),
        ("显示表格，选择一个数据集", "顯示表格，選擇一個資料集"),
        ("按空格键看俯视图", "按空白鍵看俯視圖"),
        ("θ 的改变量", "θ 的改變量"),
        ("第 {line} 行", "第 {line} 行"),
    ],
)
def test_traditional_chinese_uses_taiwans_terms(mainland, taiwan):
    catalogue = Catalog("zh_CN")
    catalogue.add("text", mainland)
    assert translate.traditional(catalogue)["text"].string == taiwan
