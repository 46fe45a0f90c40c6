"""An optimizer's equations, with those of its schedule and of whatever wraps it."""

from app.widgets.text.equation import Line, Plain, Tex
from compute.core.i18n import _
from compute.optimizers.dials import DECAYS, DIALS
from compute.optimizers.racer import Racer


def rule_lines(racer: Racer) -> list[Line]:
    symbols = _(
        "θ: the parameters. g: the gradient at θ. η: the learning rate. k: the step number, counted from 1."
    )
    own = [_(DIALS[key].tip) for key in racer.setting_keys.values() if key in DIALS]
    tip = " ".join(
        [_(racer.entry.summary), symbols, *own, _("ε: a tiny number that prevents division by zero.")]
    )
    lines: list[Line] = [[Tex(line, tip=tip)] for line in racer.equations]
    if racer.sam:
        tip = _("SAM: the rule uses the gradient a short distance uphill, instead of the gradient at θ.")
        uphill = rf"g \leftarrow g(\theta + {racer.sam.radius:.3g}\, g / ‖g‖)"
        lines.insert(0, [Tex(uphill, tip=tip)])
    warmup, factor = racer.schedule.warmup, DECAYS[racer.schedule.decay][1]
    tip = _(
        "η₀: the learning rate that you set. t: the step number, counted from 0. s: the steps "
        "since the warm-up ended. S: the total steps after the warm-up."
    )
    if warmup:
        lines.append([Tex(rf"t < {warmup}:\; \eta = \eta_0\,(t+1)/{warmup}", tip=tip)])
    if factor:
        lines.append([Tex(rf"\eta = \eta_0\,{factor}", tip=tip)])
    if racer.lookahead:
        tip = _("Lookahead: the slow weights φ move part of the way to θ, and θ jumps back to them.")
        every = _("every {k}:").format(k=racer.lookahead.k)
        pull = rf"\theta, \phi \leftarrow \phi + {racer.lookahead.alpha:.3g}\,(\theta - \phi)"
        lines.append([Plain(every, tip=tip), Tex(pull, tip=tip)])
    return lines


def rule_in_a_row(racer: Racer) -> list[Plain]:
    return [piece for line in rule_lines(racer) for piece in (Plain("   "), *line)]
