"""What the Edges views share: the threshold, the gallery and the choice of data."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from app.labs.edges.gallery import Gallery
from app.labs.edges.plots import class_colour
from app.labs.edges.source import Source
from app.view.inspector import Inspector
from app.view.own_data import ask_for_file, use_files
from app.view.stage import Stage
from app.view.view import View
from app.widgets import theme
from app.widgets.controls.icons import icon_button
from app.widgets.text.equation import Equation, Plain, Tex
from compute.core.facts import Fact
from compute.core.i18n import _
from compute.data.pictures.collection import Collection, Page
from compute.labs.edges.scene import PAGE_SIZES, EdgesScene

LONGEST_NAME = 18


class EdgesView(View[EdgesScene]):
    needs: ClassVar[tuple[str, ...]] = ("counts",)

    @property
    def collection(self) -> Collection:
        return self.result("counts")

    @property
    def h(self) -> int:
        """While a question is open, a threshold that nobody chose must not be the best one."""
        classes = self.collection.classes
        if self.scene.threshold is None and self.concealed and classes.size:
            return int(classes.values[len(classes.values) // 8]) + 1
        return self.scene.threshold or classes.best()

    def class_name(self, label: int) -> str:
        name = self.collection.title(int(label))
        return name if len(name) <= LONGEST_NAME else "…" + name[1 - LONGEST_NAME :]

    def add_gallery(self, stage: Stage, column: int = 0, rows: int = 1) -> None:
        self.gallery = Gallery(counts_shown=not (self.concealed and self.name == "counting"))
        self.gallery.chosen.connect(self._choose)
        self._gallery_panel = stage.add("gallery", _("Pictures"), self.gallery, 0, column, rows)
        self._turners = {
            -1: icon_button("back", _("Previous pictures"), 22),
            1: icon_button("forward", _("More pictures"), 22),
        }
        for direction, button in self._turners.items():
            button.clicked.connect(lambda _checked=False, by=direction: self._turn(by))
            self._gallery_panel.add_tool(button)

    def add_controls(self, inspector: Inspector) -> None:
        self._field = inspector.number(
            "threshold",
            _("threshold h"),
            tip=_("A picture with at least h edge pixels is given to the class that has more of them."),
            read=lambda _scene: self.h if self.result("counts") else None,
        )
        self._best = inspector.button(_("Use the best h"), lambda: self.edit({"threshold": None}))
        inspector.toggle(
            "view.show",
            _("Only the misclassified"),
            read=lambda scene: scene.view.show == "mistakes",
            write=lambda on: {"view.show": "mistakes" if on else "all", "view.page": 0},
        )
        self.rule = inspector.card(presented=True).add(Equation(19, height=78), presented=True)
        inspector.button(_("Classify a picture…"), self._ask_for_picture, _("Or drop one on the window."))
        self.source = Source(
            self, inspector, {"threshold": None, "view.page": 0, "view.selected": 0}, presented=True
        )

    def arrange(self) -> None:
        self.source.arrange()
        self._best.setEnabled(self.scene.threshold is not None and not self.concealed)

    def draw_shared(self, selected: int | None = None) -> None:
        self.source.draw()
        if self.fresh("field", self.h):
            self._field.show_value(self.h)
        self._draw_rule()
        page: Page | None = self.result("page")
        if page is not None:
            self._draw_gallery(page, selected)

    def _draw_rule(self) -> None:
        classes, h = self.collection.classes, self.h
        count_tip = _("e(x) is the number of edge pixels of the picture x, and h is the threshold.")
        loss_tip = _(
            "The loss L of the threshold h on the data D is the share of pictures that it gets wrong."
        )
        lines = [
            [Tex(test + r"\ \rightarrow", tip=count_tip), Plain(self.class_name(label), class_colour(label))]
            for test, label in ((r"e(x) \geq h", classes.busy), ("e(x) < h", 1 - classes.busy))
        ]
        loss = (
            "= ?" if self.concealed else f"= {classes.errors(h):,} / {classes.size:,} = {classes.loss(h):.3f}"
        )
        self.rule.set_lines(*lines, [Tex("L(h, D)", tip=loss_tip), Plain(loss, theme.now.ink, loss_tip)])

    def _draw_gallery(self, page: Page, selected: int | None) -> None:
        classes, h, sizes = self.collection.classes, self.h, self._sizes()
        judged = page.data == self.collection.data and not self.concealed
        wrong = {
            each.index
            for each in page.thumbnails
            if judged and classes.predicted(each.count, h) != each.label
        }
        only_mistakes = self.scene_of("page").view.show == "mistakes"
        heading = _("{name}: {number:,} wrong") if only_mistakes else "{name} ({number:,})"
        first, second = (
            heading.format(name=page.titles[label], number=sizes[label]) if judged else page.titles[label]
            for label in (0, 1)
        )
        self.gallery.show_page(page, (first, second), wrong, selected)
        title = _("Misclassified, worst first") if only_mistakes else _("Pictures and counts")
        self._gallery_panel.set_title(title if page.data.has_pictures else _("Examples"))
        self._turners[-1].setEnabled(page.number > 0)
        self._turners[1].setEnabled(page.number + 1 < math.ceil(max(sizes) / page.size))

    def _sizes(self) -> list[int]:
        classes = self.collection.classes
        if self.scene_of("page").view.show == "mistakes":
            return [int(classes.mistakes(label, self.h)) for label in (0, 1)]
        return [len(counts) for counts in classes.counts]

    def _turn(self, direction: int) -> None:
        if page := self.result("page"):
            number = page.number if self.finished("page") else self.scene.view.page
            self.edit({"view.page": max(0, number + direction)})

    def _choose(self, index: int) -> None:
        self.edit(self._counting({"view.selected": index, "picture": None}))

    def _counting(self, changes: dict[str, Any]) -> dict[str, Any]:
        """Also go to the counting, and keep this page's first picture in sight."""
        if self.name != "counting":
            page: Page | None = self.result("page")
            first = page.number * page.size if page else 0
            changes |= {
                "view.name": "counting",
                "view.frame": None,
                "view.panel": "",
                "view.page": first // PAGE_SIZES["counting"],
            }
        return changes

    def _ask_for_picture(self) -> None:
        if path := ask_for_file(self, _("A picture to classify")):
            use_files(self, self._counting({"picture": path}))

    def drop(self, paths: list[Path]) -> bool:
        if not self.source.drop(paths):
            use_files(self, self._counting({"picture": paths[0]}))
        return True

    def counting_caption(self) -> str:
        """Empty once all pictures are counted."""
        if self.collection.complete:
            return ""
        text = _("Counting edges: {done:,} of {total:,} so far.")
        return text.format(done=self.collection.classes.size, total=len(self.collection.counts))

    def facts(self) -> dict[str, Fact]:
        classes, h = self.collection.classes, self.h
        best = classes.best()
        facts = {
            "examples": Fact(_("The number of pictures"), classes.size),
            "top": Fact(_("The number of thresholds, |H|"), classes.top),
            "threshold": Fact(_("The threshold h"), h),
            "errors": Fact(_("The number of misclassified pictures"), int(classes.errors(h))),
            "error_rate": Fact(_("The error rate at h"), float(classes.loss(h))),
            "best_threshold": Fact(_("The best threshold"), best),
            "best_error_rate": Fact(_("The least error rate"), float(classes.loss(best))),
            "excess_error_rate": Fact(
                _("The error rate above the least"), float(classes.loss(h) - classes.loss(best))
            ),
            "busy_class": Fact(_("The class with more edges"), self.collection.names[classes.busy]),
        }
        for label, counts in enumerate(classes.counts):
            name, key = self.class_name(label), f"class{label + 1}"
            mean = float(np.mean(counts)) if len(counts) else math.nan
            facts[f"{key}_examples"] = Fact(
                _("The number of examples of {name}").format(name=name), len(counts)
            )
            facts[f"{key}_mean"] = Fact(_("The mean edge count of {name}").format(name=name), mean)
            facts[f"{key}_errors"] = Fact(
                _("The misclassified examples of {name}").format(name=name), int(classes.mistakes(label, h))
            )
        return facts

    def table(self) -> Mapping[str, Sequence[Any]]:
        """Its headings stay in English, so that the file can be opened again as a table of counts."""
        collection, known = self.collection, self.collection.known
        counts = collection.counts[known]
        return {
            "label": [collection.names[label] for label in collection.labels[known]],
            "count": counts.tolist(),
            "predicted": [collection.names[label] for label in collection.classes.predicted(counts, self.h)],
            "picture": [collection.picture_name(index) for index in known.tolist()],
        }
