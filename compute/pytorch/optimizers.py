"""Racers in PyTorch: its own optimizer where that is the same rule, and else the rule written out."""

from compute.formula.tree import Node, named, number, replaced
from compute.optimizers.racer import Racer, Schedule
from compute.optimizers.rule import GIVEN, Rule
from compute.pytorch.expressions import Names, code_of, function

_ADAM = "lr={lr}, betas=({beta1}, {beta2})"
_BUILT_IN = {
    "gd": "torch.optim.SGD(p, lr={lr})",
    "momentum": "torch.optim.SGD(p, lr={lr}, momentum={lambda})",
    "nesterov": "torch.optim.SGD(p, lr={lr}, momentum={lambda}, nesterov=True)",
    "adagrad": "torch.optim.Adagrad(p, lr={lr}, eps={epsilon})",
    "rmsprop": "torch.optim.RMSprop(p, lr={lr}, alpha={alpha})",
    "adadelta": "torch.optim.Adadelta(p, lr={lr}, rho={rho})",
    "adam": f"torch.optim.Adam(p, {_ADAM})",
    "amsgrad": f"torch.optim.Adam(p, {_ADAM}, amsgrad=True)",
    "adamw": f"torch.optim.AdamW(p, {_ADAM}, weight_decay={{d}})",
    "radam": f"torch.optim.RAdam(p, {_ADAM})",
    "newton": "torch.optim.SGD(p, lr={lr})",
    "swats": f"SWATS(p, {_ADAM}, tolerance={{switch_tolerance}})",
    "muon": f"Muon(p, {_ADAM}, momentum={{lambda}})",
}

_RULE = '''
ZERO = torch.tensor(0.0)  # Whatever a rule remembers starts at 0.


class Rule(torch.optim.Optimizer):
    """Applies an update rule, written as a function, to each parameter."""

    def __init__(self, parameters, rule, lr, settings):
        super().__init__(parameters, {"lr": lr})
        self.rule, self.settings, self.t = rule, settings, 0

    @torch.no_grad()
    def step(self):
        (group,) = self.param_groups
        numbers = {"eta": group["lr"], "t": self.t, "k": self.t + 1, **self.settings}
        given = {name: torch.tensor(value, dtype=torch.float64) for name, value in numbers.items()}
        for p in group["params"]:
            new, self.state[p] = self.rule(p.clone(), p.grad.clone(), **given, **self.state[p])
            p.copy_(new)
        self.t += 1
'''

_SWATS = '''
class SWATS(torch.optim.Optimizer):
    """Adam, until the rate at which SGD would take the same step has settled."""

    def __init__(self, parameters, lr, betas, tolerance):
        super().__init__(parameters, {"lr": lr})
        self.betas, self.tolerance = betas, tolerance
        self.k = self.m = self.v = self.mean_rate = self.sgd_rate = 0

    @torch.no_grad()
    def step(self):
        (group,), (beta1, beta2) = self.param_groups, self.betas
        g = parameters_to_vector(p.grad for p in group["params"])
        self.k += 1
        if self.sgd_rate:
            self.m = beta1 * self.m + g
            move = -(1 - beta1) * self.sgd_rate * self.m
        else:
            self.m = beta1 * self.m + (1 - beta1) * g
            self.v = beta2 * self.v + (1 - beta2) * g**2
            seen = 1 - beta2**self.k
            move = -group["lr"] * seen**0.5 / (1 - beta1**self.k) * self.m / (self.v.sqrt() + 1e-8)
            if move @ g != 0:
                rate = (move @ move / -(move @ g)).item()  # SGD would go as far at this rate.
                self.mean_rate = beta2 * self.mean_rate + (1 - beta2) * rate
                estimate = self.mean_rate / seen
                if self.k > 1 and abs(estimate - rate) < self.tolerance * estimate:
                    self.sgd_rate, self.m = estimate, 0
        vector_to_parameters(parameters_to_vector(group["params"]) + move, group["params"])
'''

_MUON = '''
class Muon(torch.optim.Optimizer):
    """Momentum that is made nearly orthogonal for each weight matrix. Biases follow Adam.

    PyTorch's own Muon does this in 16 bits, which would change the numbers.
    """

    def __init__(self, parameters, lr, betas, momentum):
        super().__init__(parameters, {"lr": lr, "betas": betas, "momentum": momentum})
        (group,) = self.param_groups
        self.m = {p: torch.zeros_like(p) for p in group["params"] if p.dim() == 2}
        self.adam = torch.optim.Adam([p for p in group["params"] if p.dim() == 1], lr, betas)

    @torch.no_grad()
    def step(self):
        (group,) = self.param_groups
        for W, m in self.m.items():
            m.lerp_(W.grad, 1 - group["momentum"])
            X = W.grad.lerp(m, group["momentum"])
            X = X / X.norm().clamp(min=1e-7)
            for _ in range(5):  # Newton-Schulz steps bring every singular value near to 1.
                A = X @ X.T
                X = 3.4445 * X + (-4.775 * A + 2.0315 * A @ A) @ X
            W -= group["lr"] * max(1, W.shape[0] / W.shape[1]) ** 0.5 * X
        self.adam.param_groups[0]["lr"] = group["lr"]
        self.adam.step()
'''


def _factor(schedule: Schedule, steps: int) -> str:
    """Of the learning rate, at step t."""
    warmup = schedule.warmup
    s, span = f"(t - {warmup})" if warmup else "t", max(1, steps - warmup)
    factor = {
        "constant": "1",
        "exponential": f"{schedule.gamma} ** {s}",
        "step": f"{schedule.gamma} ** ({s} // {schedule.every})",
        "inverse_sqrt": f"1 / math.sqrt(1 + {s})",
        "linear": f"1 - {s} / {span}",
        "cosine": f"(1 + math.cos(math.pi * {s} / {span})) / 2",
    }[schedule.decay]
    return f"lambda t: (t + 1) / {warmup} if t < {warmup} else {factor}" if warmup else f"lambda t: {factor}"


def _has_twin(racer: Racer) -> bool:
    if racer.optimizer == "momentum":
        return racer.schedule.steady  # PyTorch keeps η outside the momentum, which differs when η changes.
    if racer.optimizer == "nesterov":
        return racer.momentum > 0
    return racer.optimizer in _BUILT_IN and (racer.bias_correction or not racer.entry.uncorrected)


def _rule_function(name: str, rule: Rule) -> tuple[str, Names]:
    given = [node.name for node in GIVEN]
    names = Names([*given, *rule.settings, *(line.name for line in rule.lines)])
    kept, roots = dict(names.of), dict[Node, Node]()
    for line in rule.lines:
        if line.squared and (root := named(line.name)) not in roots:  # The square is what is kept.
            kept[line.name] = names.new(f"{line.name}_squared")
            roots |= {Node("pow", root, number(2)): root, root: Node("sqrt", root)}
    leaves, lines = {named(own): python for own, python in kept.items()}, list[str]()
    for line in rule.lines:
        value = code_of(replaced(line.value, roots), leaves, names, lines)
        lines.append(f"{kept[line.name]} = {value}")
    state = [kept[own] for own in rule.state]
    remembered = ", ".join(f'"{each}": {each}' for each in state)
    parameters = [*given, *(kept[own] for own in rule.settings), *(f"{each}=ZERO" for each in state)]
    return function(name, parameters, [*lines, f"return theta, {{{remembered}}}"]), names


class Optimizers:
    """Gathers what some racers need, so that a script holds nothing that it does not use."""

    def __init__(self) -> None:
        self.features: set[str] = set()
        self.definitions: dict[str, None] = {}
        self._rules: dict[Rule, str] = {}

    def arguments(self, racer: Racer, steps: int, l2: float = 0) -> list[str]:
        """For the function that holds the loop. `steps` is the length of the schedule."""
        lookahead = racer.lookahead
        options = {
            "schedule": not racer.schedule.steady and _factor(racer.schedule, steps),
            "sam": racer.sam and racer.sam.radius,
            "lookahead": lookahead and f'{{"k": {lookahead.k}, "alpha": {lookahead.alpha}}}',
            "newton": racer.optimizer == "newton",
            "l2": l2,
        }
        used = {key: value for key, value in options.items() if value}
        self.features |= set(used)
        return [f"lambda p: {self._optimizer(racer)}", *(f"{key}={value}" for key, value in used.items())]

    def _optimizer(self, racer: Racer) -> str:
        if _has_twin(racer):
            self.definitions[{"swats": _SWATS, "muon": _MUON}.get(racer.optimizer, "")] = None
            return _BUILT_IN[racer.optimizer].format(lr=racer.lr, **racer.values)
        rule = racer.update_rule
        assert rule is not None
        name = f"{racer.optimizer}_rule"
        if rule not in self._rules:
            self._rules[rule] = f"{name}_{len(self._rules) + 1}" if name in self._rules.values() else name
        definition, names = _rule_function(self._rules[rule], rule)
        self.definitions |= {_RULE: None, definition: None}
        settings = ", ".join(f'"{names.of[own]}": {value}' for own, value in racer.values.items())
        return f"Rule(p, {self._rules[rule]}, lr={racer.lr}, settings={{{settings}}})"
