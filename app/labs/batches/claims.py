"""The lecture's claims as a table, each with this run's verdict and evidence."""

from collections.abc import Mapping

from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from app.widgets import theme
from app.widgets.text.labels import FittedText
from compute.core.i18n import _
from compute.labs.batches.claims import CLAIMS, VERDICTS, Finding

SIGNS = {"supported": "✓", "unsupported": "✗", "untested": "?"}


class ClaimsTable(QWidget):
    def __init__(self) -> None:
        super().__init__()
        look, grid = theme.now, QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(look.px(12))
        grid.setVerticalSpacing(0)
        colours = {"supported": look.good, "unsupported": look.bad, "untested": look.muted}
        self.evidence = {key: FittedText(15, 2, look.muted) for key in CLAIMS}
        self._verdicts: dict[tuple[str, str], FittedText] = {}
        for row, (key, claim) in enumerate(CLAIMS.items()):
            statement = FittedText(16, 2)
            statement.set_text(_(claim))
            grid.addWidget(statement, row, 0)
            grid.addWidget(self.evidence[key], row, 2)
            for verdict, colour in colours.items():
                self._verdicts[key, verdict] = FittedText(17, 1, colour)
                grid.addWidget(self._verdicts[key, verdict], row, 1)
        for cell in self.findChildren(FittedText):  # On a low stage, rows shrink and their text with them.
            cell.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        for row in range(len(CLAIMS)):
            grid.setRowStretch(row, 4 if row else 5)  # The first claim takes two lines.
        for column, share in enumerate((37, 14, 49)):
            grid.setColumnStretch(column, share)

    def show_findings(self, findings: Mapping[str, Finding]) -> None:
        """A claim with no finding is left open."""
        for (key, verdict), cell in self._verdicts.items():
            found = key in findings and findings[key].verdict == verdict
            cell.set_text(f"{SIGNS[verdict]} {_(VERDICTS[verdict])}" if found else "")
        for key, cell in self.evidence.items():
            cell.set_text(findings[key].evidence if key in findings else "")
