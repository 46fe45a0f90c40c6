"""The topics, in the order of the course, and the problem that each question number stands for."""

from dataclasses import dataclass
from pkgutil import resolve_name
from random import Random
from typing import TYPE_CHECKING

from compute.core.i18n import N_

if TYPE_CHECKING:
    from compute.practice.problem import Kind, Problem


@dataclass(frozen=True)
class Topic:
    name: str
    title: str
    lesson: str  # The one that teaches it, by its name in the course.
    source: str = ""  # Names its kinds of problem by text, so that listing the topics loads none of them.
    lab: str = ""  # In place of `source`: the lab whose Practice view asks the questions.

    @property
    def kinds(self) -> "tuple[Kind, ...]":
        return resolve_name(f"compute.practice.topics.{self.source}")

    def kind(self, number: int) -> "Kind":
        """Questions count from 1, and the kinds take turns."""
        return self.kinds[(number - 1) % len(self.kinds)]

    def problem(self, number: int) -> "Problem":
        """Numbers are drawn again until no slip could be taken for the answer, or for another slip."""
        random, kind = Random(f"{self.name} {number}"), self.kind(number)
        while (problem := kind(random)) is None or not problem.key.is_fair:
            pass
        return problem


TOPICS = {
    topic.name: topic
    for topic in (
        Topic("chain_rule", N_("The chain rule"), "backprop", "chain_rule:KINDS"),
        Topic("backprop", N_("Backpropagation"), "backprop", lab="backprop"),
        Topic("hessians", N_("Hessians and critical points"), "critical-points", "hessians:KINDS"),
        Topic("momentum", N_("Momentum"), "momentum", "optimizers:MOMENTUM"),
        Topic("adagrad", N_("Adagrad"), "adaptive-rates", "optimizers:ADAGRAD"),
        Topic("rmsprop", N_("RMSProp"), "adaptive-rates", "optimizers:RMSPROP"),
        Topic("adam", N_("Adam"), "adaptive-rates", "optimizers:ADAM"),
        Topic("schedules", N_("Learning-rate schedules"), "schedules", "schedules:KINDS"),
        Topic("softmax", N_("Softmax and cross-entropy"), "classification", "softmax:KINDS"),
        Topic("thresholds", N_("Thresholds"), "edges", "thresholds:KINDS"),
        Topic("sample_sizes", N_("Sample sizes"), "generalization", "sample_sizes:KINDS"),
    )
}
