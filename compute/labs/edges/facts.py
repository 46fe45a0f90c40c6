"""What each view of the Edges lab shows at a frame: its facts, and what its caption claims."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from compute.core.facts import Fact, Readout, Situation
from compute.core.i18n import N_, _
from compute.data.pictures.collection import COUNTS, SIDE
from compute.data.thresholds import Classes
from compute.labs.edges.scene import SPECIMEN, EdgesScene

STAGES = (N_("picture"), N_("grey"), N_("blur"), N_("gradient"), N_("thinning"), N_("hysteresis"))
LONGEST_NAME = 18


class EdgesReadout(Readout[EdgesScene]):
    @property
    def classes(self) -> Classes:
        return self[COUNTS].classes

    @cached_property
    def h(self) -> int:
        """While a question is open, a threshold that nobody chose must not be the best one."""
        if self.scene.threshold is None and self.concealed and self.classes.size:
            return int(self.classes.values[len(self.classes.values) // 8]) + 1
        return self.scene.threshold or self.classes.best()

    def class_name(self, label: int) -> str:
        name = self[COUNTS].title(label)
        return name if len(name) <= LONGEST_NAME else "…" + name[1 - LONGEST_NAME :]

    def situations(self) -> Iterator[Situation]:
        counting = Situation("still_counting", done=self.classes.size, total=len(self[COUNTS].counts))
        yield self.once_counted() if self[COUNTS].complete else counting

    def once_counted(self) -> Situation:
        raise NotImplementedError

    def facts(self) -> dict[str, Fact]:
        classes, h, best = self.classes, self.h, self.classes.best()
        loss, least = float(classes.loss(h)), float(classes.loss(best))
        facts = {
            "examples": Fact(_("The number of pictures"), classes.size),
            "top": Fact(_("The number of thresholds, |H|"), classes.top),
            "threshold": Fact(_("The threshold h"), h),
            "errors": Fact(_("The number of misclassified pictures"), int(classes.errors(h))),
            "error_rate": Fact(_("The error rate at h"), loss),
            "best_threshold": Fact(_("The best threshold"), best),
            "best_error_rate": Fact(_("The lowest error rate"), least),
            "excess_error_rate": Fact(_("The error rate minus the lowest one"), loss - least),
            "busy_class": Fact(_("The class with more edges"), self[COUNTS].names[classes.busy]),
        }
        for label, counts in enumerate(classes.counts):
            for key, text, value in (
                ("examples", _("The number of examples of {name}"), len(counts)),
                ("mean", _("The mean edge count of {name}"), float(counts.mean()) if len(counts) else np.nan),
                ("errors", _("The misclassified examples of {name}"), int(classes.mistakes(label, h))),
            ):
                facts[f"class{label + 1}_{key}"] = Fact(text.format(name=self.class_name(label)), value)
        return facts


class ThresholdReadout(EdgesReadout):
    name, needs = "threshold", (COUNTS,)

    def once_counted(self) -> Situation:
        classes, h, best = self.classes, self.h, self.classes.best()
        errors, loss, least = classes.errors(h), classes.loss(h), classes.loss(best)
        # The opposite rule gets right exactly what this one gets wrong.
        opposite = classes.size - classes.errors(classes.steps).max()
        if errors > classes.errors(best):
            name = "not_the_best"
        else:
            name = "opposite_is_better" if opposite < errors else "overlap" if errors else "separates"
        return Situation(name, h=h, best=best, size=classes.size, errors=errors, loss=loss, least=least)


class GalleryReadout(EdgesReadout):
    name, needs = "gallery", (COUNTS,)

    def once_counted(self) -> Situation:
        labels = self.classes.busy, 1 - self.classes.busy
        busy, plain = map(self.class_name, labels)
        more, fewer = (self.classes.counts[label].mean() for label in labels)
        return Situation("means", busy=busy, plain=plain, more=more, fewer=fewer, h=self.h)


class CountingReadout(EdgesReadout):
    name, needs = "counting", (COUNTS, SPECIMEN)

    @property
    def said(self) -> int:
        """The class that the picture is given."""
        return int(self.classes.predicted(self[SPECIMEN].count, self.h))

    @property
    def verdict(self) -> str:
        label = self[SPECIMEN].label
        return "unlabelled" if label is None else "right" if label == self.said else "wrong"

    def frames(self) -> int:
        return len(STAGES) if self[SPECIMEN].stages else 1

    def situations(self) -> Iterator[Situation]:
        count, stages = self[SPECIMEN].count, self[SPECIMEN].stages
        if stages is None:
            yield Situation("only_a_count", count=count)
        else:
            strong, weak = stages.strong.sum(), stages.weak.sum()
            yield Situation(STAGES[self.frame], side=SIDE, strong=strong, weak=weak, count=count)
        if self.frame == self.frames() - 1:
            said, other = self.class_name(self.said), self.class_name(1 - self.said)
            yield Situation(self.verdict, said=said, truth=other)

    def facts(self) -> dict[str, Fact]:
        specimen, facts = self[SPECIMEN], super().facts()
        facts["count"] = Fact(_("The picture’s edge count"), specimen.count)
        facts["predicted"] = Fact(_("The class that the picture is given"), self[COUNTS].names[self.said])
        if specimen.label is not None:
            facts["verdict"] = Fact(_("Whether the picture is classified correctly"), self.verdict)
        if specimen.stages is not None:
            facts["strong"] = Fact(_("The number of strong pixels"), int(specimen.stages.strong.sum()))
            facts["weak"] = Fact(_("The number of weak pixels"), int(specimen.stages.weak.sum()))
        return facts


READOUTS = ThresholdReadout, CountingReadout, GalleryReadout
