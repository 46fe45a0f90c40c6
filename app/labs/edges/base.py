"""What the Edges views share: the threshold, the gallery and the choice of data."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from app.labs.edges.data_controls import DataControls
from app.labs.edges.gallery import Gallery
from app.labs.edges.plots import class_colour
from app.view.inspector import Inspector
from app.view.own_data import ask_for_file, use_files
from app.view.stage import Stage
from app.view.view import View
from app.widgets import theme
from app.widgets.controls.icons import icon_button
from app.widgets.text.equation import Equation, Plain, Tex
from compute.core.i18n import N_, _
from compute.data.pictures.collection import COUNTS, Page
from compute.labs.edges.facts import EdgesReadout
from compute.labs.edges.scene import PAGE, PAGE_SIZES, SPECIMEN, EdgesScene


class EdgesView(View[EdgesScene]):
    now: EdgesReadout
    words = {"still_counting": N_("Counting edges: {done:,} of {total:,} so far.")}

    def add_gallery(self, stage: Stage, column: int = 0, rows: int = 1) -> None:
        self.gallery = Gallery(counts_shown=not (self.concealed and self.name == "counting"))
        self.gallery.chosen.connect(self._choose)
        self._gallery_panel = stage.add("gallery", _("Pictures"), self.gallery, 0, column, rows)
        self._back = icon_button("back", _("Previous pictures"), 22)
        self._forward = icon_button("forward", _("More pictures"), 22)
        for direction, button in ((-1, self._back), (1, self._forward)):
            button.clicked.connect(lambda _checked=False, by=direction: self._turn(by))
            self._gallery_panel.add_tool(button)

    def add_controls(self, inspector: Inspector) -> None:
        self._field = inspector.number(
            "threshold",
            _("threshold h"),
            tip=_(
                "A picture with at least h edge pixels is put in the class that has more edge pixels "
                "on average."
            ),
            read=lambda _scene: self.now.h if self.now.get(COUNTS) else None,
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
        resets = {"threshold": None, "view.page": 0, "view.selected": 0}
        self.source = DataControls(self, inspector, resets, presented=True)

    def arrange(self) -> None:
        self.source.arrange()
        self._best.setEnabled(self.scene.threshold is not None and not self.concealed)

    def draw(self) -> None:
        self.source.draw()
        if self.fresh("field", self.now.h):
            self._field.show_value(self.now.h)
        self._draw_rule()
        if page := self.now.get(PAGE):
            self._draw_gallery(page)

    def _draw_rule(self) -> None:
        classes, h, name = self.now.classes, self.now.h, self.now.class_name
        tip = _("e(x) is the number of edge pixels of the picture x, and h is the threshold.")
        lines = [
            [Tex(test + r"\ \rightarrow", tip=tip), Plain(name(label), class_colour(label))]
            for test, label in ((r"e(x) \geq h", classes.busy), ("e(x) < h", 1 - classes.busy))
        ]
        tip = _("The loss L of the threshold h on the data D is the share of pictures that it gets wrong.")
        loss = "?" if self.concealed else f"{classes.errors(h):,} / {classes.size:,} = {classes.loss(h):.3f}"
        self.rule.set_lines(*lines, [Tex("L(h, D)", tip=tip), Plain(f"= {loss}", theme.now.ink, tip)])

    def _draw_gallery(self, page: Page) -> None:
        classes, h = self.now.classes, self.now.h
        selected = specimen.index if (specimen := self.now.get(SPECIMEN)) else None
        if self.now.scene_of(PAGE).view.show == "mistakes":
            title, heading = _("Misclassified, worst first"), _("{name}: {number:,} wrong")
            sizes = [int(classes.mistakes(label, h)) for label in (0, 1)]
        else:
            title, heading = _("Pictures and edge counts"), "{name} ({number:,})"
            sizes = [len(counts) for counts in classes.counts]
        if page.data == self.now[COUNTS].data and not self.concealed:
            wrong = {each.index for each in page.thumbnails if classes.predicted(each.count, h) != each.label}
            first, second = (heading.format(name=page.titles[label], number=sizes[label]) for label in (0, 1))
            self.gallery.show_page(page, (first, second), wrong, selected)
        else:
            self.gallery.show_page(page, page.titles, selected=selected)
        self._gallery_panel.set_title(title if page.data.has_pictures else _("Examples"))
        self._back.setEnabled(page.number > 0)
        self._forward.setEnabled((page.number + 1) * page.size < max(sizes))

    def _turn(self, direction: int) -> None:
        if page := self.now.get(PAGE):
            number = page.number if self.now.finished(PAGE) else self.scene.view.page
            self.edit({"view.page": max(0, number + direction)})

    def _choose(self, index: int) -> None:
        self.edit(self._counting({"view.selected": index, "picture": None}))

    def _counting(self, changes: dict[str, Any]) -> dict[str, Any]:
        """Also go to the counting, and keep this page's first picture in sight."""
        if self.name == "counting":
            return changes
        first = page.number * page.size if (page := self.now.get(PAGE)) else 0
        view = {"name": "counting", "frame": None, "panel": "", "page": first // PAGE_SIZES["counting"]}
        return changes | {f"view.{key}": value for key, value in view.items()}

    def _ask_for_picture(self) -> None:
        if path := ask_for_file(self, _("A picture to classify")):
            use_files(self, self._counting({"picture": path}))

    def drop(self, paths: list[Path]) -> bool:
        if not self.source.drop(paths):
            use_files(self, self._counting({"picture": paths[0]}))
        return True

    def table(self) -> Mapping[str, Sequence[Any]]:
        """Its headings stay in English, so that the file can be opened again as a table of counts."""
        collection, known, h = self.now[COUNTS], self.now[COUNTS].known, self.now.h
        counts = collection.counts[known]
        return {
            "label": [collection.names[label] for label in collection.labels[known]],
            "count": counts.tolist(),
            "predicted": [collection.names[label] for label in collection.classes.predicted(counts, h)],
            "picture": [collection.picture_name(index) for index in known.tolist()],
        }

    def figure_notes(self) -> list[str]:
        return [_("{setting}: {value}").format(setting=_("threshold h"), value=f"{self.now.h:,}")]
