"""Fit a line: two columns of a table, and a race on their bowl with and without scaling the input."""

from collections.abc import Iterator

import numpy as np

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.jobs import Update
from compute.core.recent import Recent
from compute.data.examples import Scale, TrainingData
from compute.data.tables.coding import coding_of, complete_rows
from compute.data.tables.roles import Roles, roles_of
from compute.data.tables.sheets import Sheet, load_sheet
from compute.fast.kernels import kernel
from compute.labs.batches.least_squares import Bowl, LineFit, LineRun, Pair
from compute.optimizers.racer import NetworkRacer
from compute.optimizers.update import make_plan, update
from compute.surfaces.grid import Point

Array = np.ndarray

MOST_POINTS = 2000
MOST_COMPARED = 100  # Columns among which the usual input is sought.
LARGEST = 1e12
_pairs = Recent[Pair]()


def _bowl(x: Array, targets: Array) -> Bowl:
    across, up = Scale.of(x), Scale.of(targets)
    correlation = float(np.mean(across.applied(x) * up.applied(targets)))
    return Bowl(float(across.mean), float(across.deviation), float(up.mean), float(up.deviation), correlation)


def _complete(sheet: Sheet, input_: int, target: int) -> tuple[Array, Array]:
    x, targets = (sheet.columns[place].numbers() for place in (input_, target))
    rows = complete_rows([x, targets])
    return x[rows], targets[rows]


def _varies(values: Array) -> bool:
    """Enough to be drawn, and to be told from rounding."""
    present = values[~np.isnan(values)]
    if len(present) < 2 or (largest := np.abs(present).max()) > LARGEST:
        return False
    return bool(present.std() > max(1e-7 * largest, 1 / LARGEST))


def _columns(sheet: Sheet, data: TrainingData, usable: list[int], names: tuple[str, str]) -> tuple[int, int]:
    """By default the table's own target, and the input that follows it most closely."""
    input_, target = (
        sheet.headings.index(name, f"line.{key}") if name.strip() else None
        for key, name in zip(("input", "target"), names, strict=True)
    )
    roles = roles_of(sheet, data)
    used = {*roles.inputs, roles.target}
    if target is None:
        rest = [at for at in usable if at != input_]
        target = max(rest, key=lambda at: (at == roles.target, at in used, at))

    def closeness(place: int) -> tuple[bool, float]:
        x, targets = _complete(sheet, place, target)
        return place in used, abs(_bowl(x, targets).correlation) if len(x) > 1 else -1.0

    if input_ is None:
        input_ = max([at for at in usable if at != target][:MOST_COMPARED], key=closeness)
    return input_, target


def _pair(sheet: Sheet, data: TrainingData, names: tuple[str, str]) -> Pair:
    file, keys = sheet.headings.file, sheet.headings.keys
    usable = [at for at, each in enumerate(sheet.columns) if not each.not_numbers and _varies(each.values)]
    if len(usable) < 2:
        for column in sheet.columns:
            column.checked()
        message = _(
            "A line needs two columns of numbers that vary and lie within ±10¹², but {file} has fewer."
        )
        raise Refusal(message.format(file=file))
    input_, target = _columns(sheet, data, usable, names)
    if input_ == target:
        raise Refusal(_("A line needs two different columns."), "line.input")
    x, targets = _complete(sheet, input_, target)
    for place, values in ((input_, x), (target, targets)):
        if not _varies(values):
            message = _("In the rows that have both numbers, “{column}” must vary and lie within ±10¹².")
            raise Refusal(message.format(column=keys[place][:40]), "line.input")
    some = np.linspace(0, len(x) - 1, min(len(x), MOST_POINTS)).astype(int)
    coding = coding_of(sheet, Roles((input_,), target), "numbers")
    return Pair(file, tuple(keys[at] for at in usable), coding, x[some], targets[some], _bowl(x, targets))


@kernel
def _descend(plan: np.record, shape: tuple[float, float, float, float], points: Array) -> None:
    mean, variance, target_mean, best_w = shape
    theta, g, state = points[0].copy(), np.empty(2), np.zeros((plan.rows, 2))
    for t in range(len(points) - 1):
        g[1] = 2 * (theta[0] * mean + theta[1] - target_mean)
        g[0] = 2 * (theta[0] - best_w) * variance + g[1] * mean
        update(plan, t, theta, g, state, np.intp(1))
        points[t + 1, 0], points[t + 1, 1] = theta[0], theta[1]


def _rates(bowl: Bowl, racer: NetworkRacer) -> list[float]:
    """An adaptive step is about η long, so it follows the sizes of w and b; any other, the curvature."""
    if racer.is_adaptive:
        reaches = [high - low for low, high in bowl.usual_domain]
        low, high = min(reaches) / 1e4, max(reaches) * 10
        rates = np.geomspace(low, high, 1 + round(6 * np.log10(high / low)))
    else:
        rates = np.r_[np.geomspace(1e-3, 1, 19), 1.3, 1.6, 1.8, 2.5, 3, 3.4] / bowl.curvatures[1]
    return [float(f"{rate:.2g}") for rate in rates]


def _best_run(bowl: Bowl, start: Point, racer: NetworkRacer, steps: int) -> LineRun:
    """At the rate with which it arrives first, or else ends lowest."""
    plan = make_plan(racer, steps, (1, 1))
    shape = bowl.x_mean, bowl.x_deviation**2, bowl.target_mean, bowl.best[0]

    def run(rate: float) -> LineRun:
        plan["lr"], points = rate, np.empty((steps + 1, 2))
        points[0] = start
        _descend(plan, shape, points)
        excess = np.nan_to_num(bowl.excess(*points.T), nan=np.inf, posinf=np.inf)
        away = np.flatnonzero(excess > bowl.tolerance)
        arrival = int(away[-1]) + 1 if len(away) else 0
        return LineRun(racer, rate, points, excess, arrival if arrival <= steps else None)

    runs = map(run, _rates(bowl, racer))
    return min(runs, key=lambda each: (steps + 1 if each.arrival is None else each.arrival, each.excess[-1]))


def line(
    data: TrainingData, names: tuple[str, str], start: Point | None, optimizers: tuple[str, ...], steps: int
) -> Iterator[Update[LineFit]]:
    try:
        sheet = load_sheet(data)
        pair = _pairs.get(key := (sheet, data, names)) or _pairs.keep(key, _pair(sheet, data, names))
    except Refusal as refusal:
        raise Refusal(refusal.message, refusal.key or "data.table") from None
    bowl, raw, scaled = pair.bowl, [], []
    start = start or bowl.usual_start
    for name in optimizers:
        racer = NetworkRacer.parse({"optimizer": name})
        raw.append(_best_run(bowl, start, racer, steps))
        scaled.append(_best_run(bowl.scaled, bowl.to_scaled(*start), racer, steps))
        yield Update(progress=len(raw) / (len(optimizers) + 1))
    yield Update(LineFit(pair, start, tuple(raw), tuple(scaled)))
