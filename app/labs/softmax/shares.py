"""Softmax in its three moves: exponentiate, sum and share."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QBrush, QColor
from PySide6.QtWidgets import QApplication

from app.labs.softmax.logit_controls import SLIDERS, LogitControls
from app.labs.softmax.symbols import SYMBOLS, colour_of, numbered
from app.view.inspector import Inspector
from app.view.stage import Stage
from app.view.view import View
from app.widgets import theme
from app.widgets.charts.chart import DOTTED, Chart
from app.widgets.text.equation import Equation, Plain, Tex
from compute.core.i18n import N_, _
from compute.core.numbers import raised, shown
from compute.labs.softmax.facts import SharesReadout, shown_exp
from compute.labs.softmax.results import Shares
from compute.labs.softmax.scene import SHARES, SoftmaxScene

QUARTERS = {share: shown(share) for share in (0.0, 0.25, 0.5, 0.75, 1.0)}
LABELLED = 4  # With more classes than this, only the right one has its numbers written.
DEEPEST = 24  # A logit further below the highest runs off the chart; its share is under 10⁻¹⁰.


class SharesView(View[SoftmaxScene]):
    now: SharesReadout
    title = N_("Softmax")
    words = {
        "shifted": N_(
            "Adding {shift} to every logit multiplies each exp(y) and their sum by {factor}, so no "
            "probability changes. The right class still has {share}."
        ),
        "two_classes": N_(
            "With two classes, only the difference of the logits matters. The right class has "
            "probability sigmoid({lead}) = {share}."
        ),
        "many_classes": N_(
            "exp(y) is always positive, and dividing by the sum gives probabilities that add up to "
            "1. The right class, number {number}, has {share}."
        ),
    }

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self._held, self._range = 0, (0.0, 0.0)
        self.logits = Chart(_("class"), _("logit y"))
        self.powers = Chart(_("class"), "exp(y)")
        self.shares = Chart(_("class"), _("probability y′"))
        self.sigmoid = Chart("", _("probability y′"))
        self.sigmoid.set_ticks(y=QUARTERS)
        self.equation = Equation(26, height=78, centred=True, card=True)
        self.logits.setCursor(Qt.CursorShape.SizeVerCursor)
        self.logits.pressed.connect(self._grab)
        self.logits.dragged.connect(self._drag)
        stage.add("logits", _("1. Logits"), self.logits, 0, 0, hint=_("drag them"))
        stage.add("powers", _("2. Exponentiate and sum"), self.powers, 0, 1)
        stage.add("shares", _("3. Divide by the sum"), self.shares, 0, 2)
        stage.add("sigmoid", _("Two classes: the sigmoid"), self.sigmoid, 0, 3)
        stage.add("equation", "", self.equation, 1, 0, columns=4, pinned=True)
        inspector.slider("shift", _("constant added to all"), -5.0, 5.0, tip=_("It is added to every logit."))
        self.controls = LogitControls(self, inspector)

    def arrange(self) -> None:
        self.controls.arrange()
        two = len(self.scene.logits) == 2
        self.stage.set_wanted("sigmoid", two)
        self.stage.share(rows=(1, 0), columns=(4, 5, 4, 6) if two else (9, 10, 9, 0))

    def _grab(self, x: float, _y: float) -> None:
        self._held = round(x) - 1

    def _drag(self, _x: float, y: float) -> None:
        index = min(max(self._held, 0), len(self.scene.logits) - 1)
        self.edit({f"logits.{index}": round(y - self.scene.shift, 1) + 0.0})

    def draw(self) -> None:
        result = self.now[SHARES]
        self._draw_logits(result)
        self._draw_powers(result)
        self._draw_shares(result)
        if len(result.logits) == 2:
            self._draw_sigmoid(result)
        self._draw_equation(result)

    def _bars(
        self, chart: Chart, heights: np.ndarray, texts: Sequence[str], span: tuple[float, float]
    ) -> None:
        """Call it inside the chart's drawing. A number stays in sight when its bar runs off the chart."""
        right, count, margin = self.now[SHARES].right_class, len(heights), 0.08 * (span[1] - span[0])
        places = np.arange(count) + 1
        for group in range(min(count, 7)):
            chart.bars(f"bars {group}", places[group::7], heights[group::7], colour_of(group), 0.7)
        size = 12 if self.tab.mode.compact and max(map(len, texts)) > 4 else 15  # Or neighbours would touch.
        for i in range(count) if count <= LABELLED else [right]:
            down = heights[i] < 0
            at = min(max(heights[i], span[0] + margin * down), span[1] - margin * (not down))
            anchor = 0.5 if count <= LABELLED else i / (count - 1), 0.0 if down else 1.0
            chart.text(f"text {i}", i + 1, at, texts[i], theme.now.ink, anchor, size, _(SYMBOLS))
            on_bar = abs(at) < abs(heights[i])
            chart.item(f"text {i}", object).fill = QBrush(QColor(theme.now.paper)) if on_bar else QBrush()

    @staticmethod
    def _classes(count: int) -> dict[float, str]:
        return {i: str(i) for i in range(1, count + 1, math.ceil(count / 10))}

    def _draw_logits(self, result: Shares) -> None:
        top, count = float(result.logits.max()), len(result.logits)
        bottom = max(float(result.logits.min()), top - DEEPEST)
        fits = self._range[0] - 0.1 <= bottom and top <= self._range[1] + 0.1
        if not (fits and QApplication.mouseButtons()):  # The scale holds still under the hand.
            near = abs(top) < DEEPEST
            self._range = (min(bottom, -4) - 2, max(top, 4) + 2) if near else (bottom - 4, top + 4)
        self.logits.set_ticks(x=self._classes(count))
        with self.logits.drawing(x=(0.4, count + 0.6), y=self._range):
            self._bars(self.logits, result.logits, [shown(y) for y in result.logits], self._range)
            self.logits.rule("zero", y=0, width=1)

    def _draw_powers(self, result: Shares) -> None:
        count, decades = len(result.logits), result.log_sum / math.log(10)
        unit = math.floor(decades) if not -2 < decades < 4 else 0
        total = 10 ** (decades - unit)
        heights, power = total * result.probabilities, 10 ** math.floor(math.log10(1.1 * total))
        span = 0.0, power * next(k for k in (1, 2, 3, 5, 7.5, 10, 20) if k * power >= 1.1 * total)
        self.powers.set_labels(_("class"), f"exp(y) / 10{raised(unit)}" if unit else "exp(y)")
        place = count + max(1, count / 8)
        self.powers.set_ticks(x=self._classes(count) | {place: "Σ"})
        with self.powers.drawing(x=(0.4, place + 0.6), y=(0, 0) if self.concealed else span):
            if self.concealed:
                return
            tops = heights.cumsum()
            for group in reversed(range(min(count, SLIDERS))):
                top = total if group == SLIDERS - 1 else tops[group]
                self.powers.bars(f"sum {group}", [place], [top], colour_of(group), 0.7)
            texts = [shown(round(height, 2), 3) if height >= 0.005 else "≈ 0" for height in heights]
            self._bars(self.powers, heights, texts, span)
            self.powers.text("sum", place, total, shown(total, 3), theme.now.ink, size=15)

    def _draw_shares(self, result: Shares) -> None:
        count, span = len(result.logits), (0.0, 1.1)
        self.shares.set_ticks(x=self._classes(count), y=QUARTERS)
        with self.shares.drawing(x=(0.4, count + 0.6), y=span):
            if not self.concealed:
                texts = [f"{p:.3f}" for p in result.probabilities]
                self._bars(self.shares, result.probabilities, texts, span)

    def _draw_sigmoid(self, result: Shares) -> None:
        right, reach = result.right_class, max(6.0, 1.2 * abs(result.lead))
        self.sigmoid.set_labels(f"{numbered('y', right)} − {numbered('y', 1 - right)}", _("probability y′"))
        gaps, share = reach * np.linspace(-1, 1, 121) ** 3, result.probability
        with self.sigmoid.drawing(x=(-reach, reach), y=(0, 1.1)):
            if not self.concealed:
                self.sigmoid.line("sigmoid", gaps, (1 + np.tanh(gaps / 2)) / 2, theme.now.ink)
                guide = [-reach, result.lead, result.lead], [share, share, 0]
                self.sigmoid.line("guide", *guide, colour_of(right), 2, DOTTED)
                self.sigmoid.points("here", [result.lead], [share], colour_of(right), 15)

    def _draw_equation(self, result: Shares) -> None:
        i, count, tip = result.right_class, len(result.logits), _(SYMBOLS)
        line: list[Plain] = [
            Tex(rf"y'_{{{i + 1}}} = \frac{{\exp(y_{{{i + 1}}})}}{{\Sigma_j\, \exp(y_j)}}", "", tip)
        ]
        if self.concealed:
            line.append(Plain("= ?"))
        else:
            if count == 2:
                line.append(Tex(rf"= \operatorname{{sigmoid}}(y_{i + 1} - y_{2 - i})", "", tip))
            terms = [shown_exp(y) for y in result.logits] if count == 3 else [shown_exp(result.log_sum)]
            total = f"({' + '.join(terms)})" if count == 3 else terms[0]
            line.append(Plain(f"= {shown_exp(result.logits[i])} ÷ {total}"))
            line.append(Plain(f"= {shown(result.probability, steady=True)}", colour_of(i)))
        self.equation.set_lines(line)

    def table(self) -> Mapping[str, Sequence[Any]]:
        result = self.now[SHARES]
        return {
            _("class"): range(1, len(result.logits) + 1),
            _("logit y"): list(result.logits),
            _("probability y′"): list(result.probabilities),
            _("gradient of squared error"): list(result.gradients["squared"]),
            _("gradient of cross-entropy"): list(result.gradients["cross_entropy"]),
        }

    def stated(self) -> tuple[str, ...]:
        return *(f"logits.{index}" for index in range(len(self.scene.logits))), "target"
