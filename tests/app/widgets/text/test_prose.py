import pytest

from app.widgets.text.prose import _clusters


@pytest.mark.parametrize(
    ("text", "plain", "bold"),
    [
        ("a**2 + b**2", "a**2 + b**2", ""),
        ("(x + y)**n and θ**2, or x ** 2 + y ** 2", "(x + y)**n and θ**2, or x ** 2 + y ** 2", ""),
        ("Type x**2 for **a square**.", "Type x**2 for .", "a square"),
        ("**x**2 is a square**", "", "x**2 is a square"),
        ("Ada**grad** and **one", "Ada and **one", "grad"),
        ("这是**目标值**，", "这是，", "目标值"),
    ],
)
def test_asterisks_are_bold_only_around_words(qapp, text, plain, bold):
    words = [word for cluster in _clusters(text) for word in cluster]
    assert ["".join(word.text for word in words if word.bold == wanted) for wanted in (False, True)] == [
        plain,
        bold,
    ]
