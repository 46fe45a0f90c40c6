"""When training stops helping, and what each cure does about it."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from app.labs.networks.base import RunsView, accuracy_text, class_names
from app.labs.networks.pictures import Cell, FitGrid, PictureGrid, grey_picture
from app.view.inspector import Inspector
from app.view.racer_looks import colour_of
from app.view.stage import Stage
from app.view.view import Mark
from app.widgets import theme
from app.widgets.charts.chart import DASHED, DOTTED, SOLID
from compute.core.i18n import N_, _, plural_forms
from compute.core.numbers import shown
from compute.labs.networks.facts import OverfittingReadout
from compute.labs.networks.results import TEST_ACCURACY, TEST_LOSS, TRAIN_LOSS, Answers
from compute.labs.networks.scene import ANSWERS
from compute.labs.networks.settings import PLANE_SOURCES


class OverfittingView(RunsView):
    now: OverfittingReadout
    title, opens_on = N_("Overfitting"), "cures"
    words = {
        "overfits": N_(
            "“{name}” overfits: its test loss has risen from {best} at epoch {epoch} to {test}, "
            "while its training loss fell to {train}."
        ),
        "not_overfitting": N_("“{name}” has a test loss of {test}; its lowest so far is {best}."),
        "stopped": N_("“{name}” keeps epoch {epoch}, where the held-back examples had their lowest loss."),
        "cure_lower": plural_forms(
            "Its test loss ends below that of “{first}”: {own} against {other}.",
            "On all {count} seeds its test loss ends below that of “{first}”: "
            "on average {own} against {other}.",
        ),
        "cure_higher": plural_forms(
            "Its test loss ends above that of “{first}”: {own} against {other}.",
            "On all {count} seeds its test loss ends above that of “{first}”: "
            "on average {own} against {other}.",
        ),
        "cure_unclear": N_("It does not clearly differ from “{first}”: on average {own} against {other}."),
        "cure_diverged": N_("It cannot be compared with “{first}”, because a run diverged."),
    }

    def build(self, stage: Stage, inspector: Inspector) -> Iterator[None]:
        self.fits, self.mistakes = FitGrid(), PictureGrid(13, least=62)
        self.fits.clicked.connect(self._add_point)
        stage.add("boundaries", " ", self.fits, 0, 0, 1, 2)
        stage.add("mistakes", " ", self.mistakes, 0, 0, 1, 2)
        self.both, self.tests = (self.epoch_chart(_("loss L"), log=True) for _each in range(2))
        stage.add("losses", " ", self.both, 1, 0)
        stage.add("test", _("Test loss of every network (log scale)"), self.tests, 1, 1)
        self.add_legend(stage, 2)
        classes = {0: _("Add round points"), 1: _("Add square points")}
        adding = inspector.choice("view.adding", "", classes)
        adding.menu.setAccessibleName(_("The class of new points"))
        self._clear = inspector.button(
            _("Clear"), lambda: self.edit({"data.points": ()}), _("Remove the added points.")
        )
        self._adding = inspector.row(adding, self._clear)
        self._adding.layout().setStretch(0, 1)  # type: ignore[union-attr]
        yield from self.add_controls(inspector)

    def arrange(self) -> None:
        super().arrange()
        self._adding.setVisible(self.scene.data.source in PLANE_SOURCES)
        self._clear.setEnabled(bool(self.scene.data.points))

    def _add_point(self, x: float, y: float) -> None:
        if self.scene.data.source in PLANE_SOURCES:
            self.edit({"data.points": (*self.scene.data.points, (x, y, self.scene.view.adding))})

    def draw(self) -> None:
        now, found = self.now, self.now.get(ANSWERS)
        about = now.about
        has_fits = len(about.features) == 1 or (len(about.features) == 2 and bool(about.classes))
        self.stage.set_wanted("boundaries", has_fits)
        self.stage.set_wanted("mistakes", bool(about.side))
        self.stage.share(rows=(50 * bool(has_fits or about.side), 50, 0), columns=(1, 1))
        if found and self.fresh("answers", found, now.runs):
            self._show_fits(found)
            self._show_mistakes(found)
        if self.fresh("charts", now.runs, now.epoch, now.chosen, now.names):  # The boundaries come later.
            self._draw_charts()
        self.legend.show_texts(now.names)
        self.show_inspector()

    def _show_fits(self, found: Answers) -> None:
        now, look, texts = self.now, theme.now, []
        fits, current = found.fits[: len(now.runs)], now.current(ANSWERS)
        for racer, run in enumerate(now.runs[: len(fits)]):
            accuracy, loss = (run.at(found.epoch, measure) for measure in (TEST_ACCURACY, TEST_LOSS))
            score = (
                accuracy_text(accuracy)
                if run.about.classes
                else _("test loss {loss}").format(loss=shown(loss, 3))
            )
            texts.append(((now.names[racer], colour_of(racer)), (score if current else "…", look.muted)))
        self.fits.show_fits(fits, texts)
        features = [name[:20] for name in now.about.features[:2]]
        if len(features) == 2:
            title = _("Decision boundaries, with {first} across and {second} upwards")
        else:
            title = _("Fitted curves, with {first} across and {second} upwards")
        hint = _("click to add a point") if self.scene.data.source in PLANE_SOURCES else ""
        self.stage.panels["boundaries"].set_title(
            title.format(first=features[0], second=[*features, now.about.target[:20]][1]), hint
        )

    def _show_mistakes(self, found: Answers) -> None:
        now, look, wrong = self.now, theme.now, found.mistakes
        if wrong is None or now.current(ANSWERS) is None:
            return
        names = class_names(now.scene_of(ANSWERS), now.about)
        self.mistakes.show_cells(
            [
                Cell(
                    grey_picture(picture),
                    ((f"✗ {names[given]}", look.bad), (f"✓ {names[wanted]}", look.good)),
                )
                for picture, given, wanted in zip(wrong.pictures, wrong.given, wrong.wanted, strict=True)
            ]
        )
        title = _("“{name}” gets {wrong:,} of {count:,} test pictures wrong. It is surest about these")
        name = now.names[min(now.scene_of(ANSWERS).chosen, len(now.names) - 1)]
        self.stage.panels["mistakes"].set_title(
            title.format(name=name, wrong=wrong.total, count=now.about.test_examples)
        )

    def _draw_charts(self) -> None:
        now, run, colour = self.now, self.now.run, colour_of(self.now.chosen)
        x, last = self.epoch_range(now.runs), min(now.epoch, run.last)
        best, y = now.lowest_so_far, self.loss_range([run])
        title = _("Both losses of “{name}” (log scale)").format(name=now.names[now.chosen])
        self.stage.panels["losses"].set_title(title)
        # Room for the labels above and below the curves.
        room = max(1.3, (y[1] / y[0]) ** (0.42 if self.tab.mode.compact else 0.27)) if y else 1
        with self.both.drawing(x=x, y=y and (y[0] / room, y[1] * room)):
            ends, right = run.measures[last, :2], last > x[1] / 2
            for measure, style, label in ((TRAIN_LOSS, DASHED, _("training")), (TEST_LOSS, SOLID, _("test"))):
                values = run.measures[:, measure]
                self.both.line(label, None, values, colour, 2.5, style, upto=last, future=not self.concealed)
                anchor = 1.0 * right, 1.0 * bool(measure == ends.argmax())
                self.both.text(f"{label} name", last, ends[measure], label, colour, anchor, 15)
            if not self.concealed and y:
                self.both.rule("best", x=best, style=DOTTED)
                self.both.points("lowest", [best], [run.at(best, TEST_LOSS)], colour, 12, hollow=True)
                if best < last and not run.recipe.racer.early_stopping:
                    text, anchor = (
                        _("best epoch: {epoch:,}").format(epoch=best),
                        (1.0 * (best > x[1] / 2), 1.0),
                    )
                    self.both.text("best name", best, y[0] / room**0.7, text, theme.now.muted, anchor, 15)
        with self.tests.drawing(x=x, y=self.loss_range(now.runs, [TEST_LOSS])):
            self.draw_curves(self.tests, TEST_LOSS)

    def marks(self) -> Sequence[Mark]:
        now, best = self.now, self.now.run.best_epoch
        text = _("lowest test loss, at epoch {epoch:,}").format(epoch=best)
        return [Mark(bisect_left(now.stops, best), text, colour_of(now.chosen))]
