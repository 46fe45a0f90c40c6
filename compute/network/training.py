"""Training: backpropagation for the gradient, then the same update that moves the racers."""

from dataclasses import dataclass
from math import sqrt
from time import perf_counter
from typing import Any, NamedTuple

import numba
import numpy as np
from numba import prange
from numpy.typing import ArrayLike

from compute.core.pace import SLICE
from compute.fast.kernels import inlined, inner_kernel, kernel, parallel_kernel, pasted, summing_kernel
from compute.fast.random import bits, shuffle, stream
from compute.fast.update_loop import call_outer_update, call_update
from compute.fast.vectors import aligned_zeros, borrowed
from compute.network.model import Network, checked, precision_of
from compute.network.passes import (
    BLOCK,
    COSTS,
    DC_DZ,
    PAGES,
    A,
    backward,
    forward,
    layers_of,
    of_layer,
    of_layer_before,
    start_tape,
    tape_in,
    tape_rows,
)
from compute.optimizers.racer import Racer
from compute.optimizers.update import climb, learning_rate, make_plan, update

Array = np.ndarray

# A large batch is cut into shares for the threads. The cuts depend on the batch alone, never on the number
# of threads, so its gradient is always summed in the same order.
MAX_SHARES = 8
SHARE_WORK = 300_000  # Parameters × examples that repay waking a thread.
DROPOUT_STREAM = 2**41
RETRY_EVERY = 32  # Stretches.
_FACTORED_INPUTS = 32  # Shorter rows of weights would not fill the vectors.
_ADD: Any = np.True_  # Numba would compile a function anew for a plain True.


class Task(NamedTuple):
    """What stays the same throughout a run."""

    layers: Array
    inputs: Array
    targets: Array
    batch_size: int
    mean: bool
    seed: int
    tolerance: float  # Training stops where the gradient is shorter than this.
    shuffled: bool
    dropout: float
    l2: float
    factored: bool  # The first layer's gradient is never stored: see `_step_from_factors`.


@inlined
def summed_cost(tape: Array, so_far: float) -> float:
    for n in range(tape.shape[2]):
        so_far += tape[COSTS, 0, n]
    return so_far


@kernel
def sum_gradients(
    task: Task, step: int, theta: Array, chosen: Array, memory: Array, gradient: Array
) -> float:
    """Fill in the gradient of the chosen examples' summed loss, and return that loss."""
    loss, key = 0.0, bits(stream(task.seed, DROPOUT_STREAM), step)
    for first in range(0, len(chosen), BLOCK):
        tape = start_tape(task.layers, memory, task.inputs, task.targets, chosen[first : first + BLOCK])
        forward(task.layers, theta, tape, task.dropout, bits(key, chosen[first]))
        backward(task.layers, theta, tape, gradient, first > 0, task.factored)
        loss = summed_cost(tape, loss)
    return loss


@summing_kernel
def norm(gradient: Array) -> float:
    squares = 0.0
    for i in range(gradient.size):
        squares += gradient[i] * gradient[i]
    return sqrt(squares)


@inlined
def borrowed_task(task: Task) -> Task:
    layers, inputs, targets = borrowed(task.layers), borrowed(task.inputs), borrowed(task.targets)
    return Task(layers, inputs, targets, *task[3:])


@inlined
def batch_at(task: Task, order: Array, step: int) -> Array:
    updates_per_epoch = -(-len(order) // task.batch_size)
    epoch, place = divmod(step, updates_per_epoch)
    if place == 0 and updates_per_epoch > 1 and task.shuffled:
        shuffle(order, stream(task.seed, -1 - epoch))  # Other indices draw the starting parameters.
    return order[place * task.batch_size : (place + 1) * task.batch_size]


@inlined
def _scale(gradient: Array, factor: float) -> None:
    if factor != 1:
        for p in range(gradient.size):
            gradient[p] *= gradient.dtype.type(factor)


@inlined
def _step(task: Task, plan: np.record, step: int, theta: Array, gradient: Array, state: Array) -> None:
    if task.l2 > 0:
        for p in range(gradient.size):
            gradient[p] += gradient.dtype.type(task.l2) * theta[p]
    update(plan, step, theta, gradient, state, np.intp(1))


@inlined
def _step_from_factors(layers: Array, plan: np.record, step: int, run: tuple) -> None:
    """With one example, the first layer's gradient is ∂C/∂z · xᵀ. It goes straight into the rule."""
    (theta, gradient, state, memory), eta = run, learning_rate(plan, step)
    tape = tape_in(layers, memory, np.intp(1))
    x, dC_dz = of_layer_before(tape, A, layers[0]), of_layer(tape, DC_DZ, layers[0])
    call_outer_update(plan.rule, theta, x, state, plan.settings, eta, step, dC_dz)
    rest = x.size * dC_dz.size
    call_update(plan.rule, theta[rest:], gradient[rest:], state[:, rest:], plan.settings, eta, step)


@inlined
def note_down(history: tuple, i: int, factor: float, loss: float, theta: Array, gradient: Array) -> None:
    """Also turns the summed gradient into the mean one, if `factor` asks for that."""
    losses, thetas, gradients = history
    losses[i] = factor * loss
    _scale(gradient, factor)
    if len(thetas):
        for p in range(theta.size):
            thetas[i, p], gradients[i, p] = theta[p], gradient[p]


@kernel
def _train(task: Task, plan: np.record, first: int, run: tuple, history: tuple) -> int:
    task, theta, state, order = borrowed_task(task), borrowed(run[0]), borrowed(run[1]), borrowed(run[2])
    memory, gradient = borrowed(run[3])[0], borrowed(run[4])[0, : theta.size]
    for i in range(len(history[0])):
        batch = batch_at(task, order, first + i)
        loss = sum_gradients(task, first + i, theta, batch, memory, gradient)
        note_down(history, i, 1 / len(batch) if task.mean else 1.0, loss, theta, gradient)
        if task.tolerance > 0 and norm(gradient) < task.tolerance:
            return i
        if plan.sam_radius > 0:
            uphill = state[-1, : theta.size]
            climb(plan, theta, gradient, uphill, np.intp(1))
            sum_gradients(task, first + i, uphill, batch, memory, gradient)
            _scale(gradient, 1 / len(batch) if task.mean else 1.0)
        if task.factored:
            _step_from_factors(task.layers, plan, first + i, (theta, gradient, state, memory))
        else:
            _step(task, plan, first + i, theta, gradient, state)
    return len(history[0])


@kernel
def _descend(task: Task, plan: np.record, first: int, run: tuple, history: tuple) -> int:
    """Plain descent on a batch so small that storing its gradient would take longer than finding it.

    The backward pass is linear. Started from −η ∂C/∂z it gives −η ∇L, which it adds straight to θ.
    """
    task, theta, order, memory = borrowed_task(task), borrowed(run[0]), borrowed(run[2]), borrowed(run[3])[0]
    losses = history[0]
    for i in range(len(losses)):
        batch = batch_at(task, order, first + i)
        factor = 1 / len(batch) if task.mean else 1.0
        tape = start_tape(task.layers, memory, task.inputs, task.targets, batch)
        forward(task.layers, theta, tape, 0.0, np.uint64(0))
        losses[i] = factor * summed_cost(tape, 0.0)
        dC_dz, eta = of_layer(tape, DC_DZ, task.layers[-1]), learning_rate(plan, first + i)
        for j in range(dC_dz.size):
            dC_dz.flat[j] *= -eta * factor
        backward(task.layers, theta, tape, theta, _ADD, task.factored)
    return len(losses)


@pasted
def _sum_share(
    task: Task, step: int, theta: Array, batch: Array, memory: Array, sums: Array, share: Any
) -> None:
    """A row of `sums` gets its share's gradient, with its loss in the last place."""
    blocks, shares = -(-len(batch) // BLOCK), len(sums)
    chosen = batch[share * blocks // shares * BLOCK : (share + 1) * blocks // shares * BLOCK]
    own = borrowed_task(task)
    sums[share, -1] = sum_gradients(own, step, borrowed(theta), chosen, memory[share], borrowed(sums[share]))


@parallel_kernel
def _sum_shares(task: Task, step: int, theta: Array, batch: Array, memory: Array, sums: Array) -> None:
    layers, inputs, targets, batch_size, mean, seed, tolerance, shuffled, dropout, l2, factored = task
    for share in prange(len(sums)):
        own = Task(
            layers, inputs, targets, batch_size, mean, seed, tolerance, shuffled, dropout, l2, factored
        )
        _sum_share(own, step, theta, batch, memory, sums, np.intp(share))


@inner_kernel
def _sum_in_shares(task: Task, step: int, theta: Array, batch: Array, run: tuple, alone: bool) -> None:
    memory, sums = run[3], run[4][: -(-len(batch) // BLOCK)]
    if alone or len(sums) == 1:  # Even a parallel loop on one thread would hand the work over and wait.
        for share in range(len(sums)):
            _sum_share(task, step, theta, batch, memory, sums, share)
    else:
        _sum_shares(task, step, theta, batch, memory, sums)
    total = sums[0]
    for share in range(1, len(sums)):
        for p in range(len(total)):
            total[p] += sums[share, p]


@kernel
def _train_in_shares(task: Task, plan: np.record, first: int, run: tuple, history: tuple, alone: bool) -> int:
    """Apart from `_train`, so that small networks never wait for parallel code to compile."""
    theta, state, order, _memory, sums = run
    total, gradient = sums[0], sums[0, : theta.size]
    for i in range(len(history[0])):
        batch = batch_at(task, order, first + i)
        _sum_in_shares(task, first + i, theta, batch, run, alone)
        note_down(history, i, 1 / len(batch) if task.mean else 1.0, total[-1], theta, gradient)
        if task.tolerance > 0 and norm(gradient) < task.tolerance:
            return i
        if plan.sam_radius > 0:
            uphill = state[-1, : theta.size]
            climb(plan, theta, gradient, uphill, np.intp(1))
            _sum_in_shares(task, first + i, uphill, batch, run, alone)
            _scale(gradient, 1 / len(batch) if task.mean else 1.0)
        _step(task, plan, first + i, theta, gradient, state)
    return len(history[0])


@dataclass(frozen=True)
class Stretch:
    """Some updates in a row. Each entry is of that update's batch, just before the update."""

    first: int
    losses: Array
    thetas: Array  # No rows unless recorded.
    gradients: Array
    seconds: float


class _ThreadTuner:
    """Chooses between all threads and one, by trying both now and then.

    Threads meet after every update. When other programs keep a core busy, waiting there for the late one
    makes an update many times slower than on a single thread. Without OpenMP, as on a Mac, waking the
    threads can itself take longer than an update.
    """

    def __init__(self) -> None:
        self._seconds = {False: 0.0, True: 0.0}  # For an update, by whether it ran alone.
        self._stretches, self._one_core = 0, numba.get_num_threads() == 1

    def train(self, task: Task, plan: np.record, first: int, run: tuple, history: tuple) -> int:
        alone = self._seconds[True] < self._seconds[False]
        self._stretches += 1
        if self._stretches % RETRY_EVERY == 0:
            alone = not alone
        began = perf_counter()
        made = _train_in_shares(task, plan, first, run, history, alone or self._one_core)
        if made:
            self._seconds[alone] = (perf_counter() - began) / made
        return made


class Trainer:
    """A run that can be taken a stretch at a time. How it is cut up changes nothing.

    Mini-batches are shuffled anew in each epoch, whose last batch holds what is left. The run ends early
    where the gradient is shorter than `tolerance`. With `record`, stretches keep each θ and gradient.
    A trainer that works `alone` uses one thread, so that several can run side by side.
    """

    def __init__(
        self,
        network: Network,
        theta: ArrayLike,
        inputs: ArrayLike,
        targets: ArrayLike,
        racer: Racer,
        steps: int,
        batch_size: int | None = None,
        mean: bool = False,
        seed: int = 0,
        tolerance: float = 0.0,
        record: bool = False,
        shuffled: bool = True,
        dropout: float = 0.0,
        l2: float = 0.0,
        alone: bool = False,
    ) -> None:
        dtype = precision_of(inputs)
        start, inputs, targets = checked(network, theta, inputs, targets, dtype)
        batch_size = min(batch_size or len(inputs), len(inputs))
        self.theta = aligned_zeros(1, start.size, dtype)[0, : start.size]
        self.theta[:] = start
        self.step, self.steps = 0, steps
        self.updates_per_epoch = -(-len(inputs) // batch_size)

        work = start.size * batch_size
        shares = min(1 if alone else MAX_SHARES, 1 << max(0, (work // SHARE_WORK).bit_length() - 1))
        memory = aligned_zeros(shares, PAGES * tape_rows(network) * BLOCK, dtype)
        self._plan = make_plan(racer, steps, network.sizes, np.finfo(dtype).bits)
        # The state's extra row is for where SAM takes its gradient.
        state = aligned_zeros(self._plan.rows + 1, start.size, dtype)
        sums = aligned_zeros(shares, start.size + 1, dtype)
        self.gradient = sums[0, : start.size]  # The last batch's, if it works alone.
        self._run = (self.theta, state, np.arange(len(inputs)), memory, sums)
        bare = not (tolerance or record or l2 or alone or racer.lookahead or racer.sam)
        direct = bare and racer.is_plain_descent and not dropout and batch_size <= min(BLOCK, len(inputs) - 1)
        one_wide_example = batch_size == shares == 1 and network.sizes[0] >= _FACTORED_INPUTS
        factored = bare and one_wide_example and not direct and racer.update_rule is not None
        options = float(tolerance), shuffled, float(dropout), float(l2), factored
        self._task = Task(layers_of(network), inputs, targets, batch_size, mean, seed, *options)
        self._kernel = _descend if direct else _train if shares == 1 else _ThreadTuner().train
        self._record = record
        self._pace = max(1, 1_000_000 // (work + 1000))
        self.advance(0)  # Loads the kernel, so that no stretch's time includes that.

    @property
    def done(self) -> bool:
        return self.step >= self.steps

    def advance(self, count: int | None = None, until: int | None = None, seconds: float = SLICE) -> Stretch:
        """Make `count` updates, or that many seconds of them, stopping at the step `until` at the latest."""
        last = self.steps if until is None else min(until, self.steps)
        count = max(0, min(self._pace if count is None else count, last - self.step))
        kept = (count if self._record else 0, self.theta.size)
        history = (np.empty(count), np.empty(kept), np.empty(kept))
        began = perf_counter()
        made = self._kernel(self._task, self._plan, self.step, self._run, history)
        took = perf_counter() - began
        if made < count:
            self.steps = self.step + made
        elif made and took:
            self._pace = max(1, int(seconds * made / took))
        self.step += made
        losses, thetas, gradients = (entries[:made] for entries in history)
        return Stretch(self.step - made, losses, thetas, gradients, took)
