"""The controls that choose the data, here and in the Generalization lab."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QFileDialog, QPlainTextEdit

from app.view.inspector import Section
from app.view.own_data import ask_for_table, is_table, use_files
from app.view.view import View
from app.widgets import theme
from app.widgets.controls.file_dialogs import last_folder
from app.widgets.text.labels import label
from compute.core.i18n import _, ngettext
from compute.data.pictures.collection import COUNTS, Collection


class DataControls:
    """`resets` are the settings that lose their meaning when the data change."""

    def __init__(
        self, view: View[Any], section: Section, resets: dict[str, Any] | None = None, presented: bool = False
    ) -> None:
        self._view, self._resets = view, resets or {}
        self._first_folder: Path | None = None
        self.summary = section.add(label(role="small"), presented)
        self._skipped = section.fold("")
        self._reasons = self._skipped.add(QPlainTextEdit(readOnly=True))
        self._reasons.setFont(theme.now.font(13))
        self._reasons.setFixedHeight(theme.now.px(120))
        self._reasons.setAccessibleName(_("Pictures that could not be read"))
        self._skipped.frame.hide()
        fold = section.fold(_("Your own data"))
        fold.row(
            fold.button(
                _("Two folders…"), self._ask_for_folders, _("One folder of pictures for each class.")
            ),
            fold.button(_("A table…"), self._ask_for_table, _("A CSV file with label and count columns.")),
        )
        fold.note(_("You can also drop two folders, or a table, on the window."))
        self._creatures = fold.button("", self._use_creatures)

    def arrange(self) -> None:
        creatures = self._view.scene.data.is_creatures
        self._creatures.setText(_("Draw other creatures") if creatures else _("Back to the creatures"))

    def draw(self) -> None:
        collection: Collection | None = self._view.now.get(COUNTS)
        if collection is None or not self._view.fresh("source", collection):
            return
        first, second = map(len, collection.classes.counts)
        if collection.data.is_creatures:
            text = _(
                "Hung-yi Lee's example uses Pokémon and Digimon. We may not include their pictures, so "
                "these creatures replace them."
            )
        else:
            text = _("{first:,} examples of {first_name} and {second:,} of {second_name}.").format(
                first=first, second=second, first_name=collection.title(0), second_name=collection.title(1)
            )
        self.summary.setText(text)
        skipped = collection.skipped
        self._skipped.frame.setVisible(bool(skipped))
        heading = ngettext("{number:,} picture was skipped", "{number:,} pictures were skipped", len(skipped))
        self._skipped.header.setText(heading.format(number=len(skipped)))
        self._reasons.setPlainText("\n".join(f"{Path(each.path).name}: {each.reason}" for each in skipped))

    def drop(self, paths: list[Path]) -> bool:
        if all(path.is_dir() for path in paths):
            self._take_folders(paths)
        elif is_table(paths[0]):
            self._use({"table": paths[0]})
        else:
            return False
        return True

    def _take_folders(self, folders: list[Path]) -> None:
        if len(folders) == 1 and self._first_folder is None:
            self._first_folder = folders[0]
            message = _("{folder} is the first class. Now drop the folder of the second.")
            self._view.tab.notice.say(message.format(folder=folders[0].name))
            return
        waiting, self._first_folder = self._first_folder, None
        self._use({"folders": [waiting, *folders] if len(folders) == 1 else folders})

    def _use(self, data: dict[str, Any]) -> None:
        use_files(self._view, {"data": data, **self._resets})

    def _use_creatures(self) -> None:
        view = self._view
        other = view.next_seed("data.creatures.seed") if view.scene.data.is_creatures else {}
        view.edit({"data": {"creatures": view.scene.data.creatures}, **other, **self._resets})

    def _ask_for_folders(self) -> None:
        ask = partial(QFileDialog.getExistingDirectory, self._view.tab.window())
        first = ask(_("The folder of the first class"), str(last_folder()))
        if first and (second := ask(_("The folder of the second class"), str(Path(first).parent))):
            self._use({"folders": [Path(first), Path(second)]})

    def _ask_for_table(self) -> None:
        if path := ask_for_table(self._view, _("A table of edge counts")):
            self._use({"table": path})
