"""The loss on a plane through the space of parameters, and the racers' paths projected on it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.jobs import Update
from compute.core.recent import Recent
from compute.fast.random import normals
from compute.fast.side_by_side import THREADS, Task, side_by_side
from compute.labs.networks.limits import MAX_WORK
from compute.labs.networks.results import Terrain, Track
from compute.labs.networks.runs import TURN_WORK, Run, trained
from compute.labs.networks.sets import Examples
from compute.labs.networks.settings import Landscape, Recipe
from compute.network.evaluation import costs_on_plane
from compute.network.model import Network
from compute.surfaces.grid import Bounds, Surface, grid

Array = np.ndarray
DIRECTION_STREAM = 2**42
DRAWN_SIZE = 161
TOGETHER = 48  # Points that share the first layer's three products.


class Plane(NamedTuple):
    basis: Array  # θ⁰, u and v. u and v are at right angles.
    tracks: dict[int, Track]
    through: tuple[int, ...]
    home: Bounds


def _random_direction(network: Network, theta: Array, seed: int, index: int) -> Array:
    """Each neuron's weights are as long as they are in θ, and the biases stay (Li and others, 2018)."""
    direction = normals(seed, DIRECTION_STREAM + index, len(theta))
    for weights, biases, own in zip(*network.split(direction), network.split(theta)[0], strict=True):
        weights *= np.linalg.norm(own, axis=1, keepdims=True) / np.linalg.norm(weights, axis=1, keepdims=True)
        biases[:] = 0
    return direction


def _principal_directions(moves: Array) -> list[Array]:
    """The two unit vectors along which the rows lie furthest from 0, pointing towards the last row."""
    vectors = np.linalg.eigh((moves @ moves.T).astype(float))[1].T[::-1][:2]
    directions = [(vector.astype(moves.dtype) @ moves).astype(float) for vector in vectors]
    return [each * np.copysign(1, each @ moves[-1]) / (np.linalg.norm(each) or 1) for each in directions]


def _at_right_angles(candidates: Iterator[tuple[Array, int | None]]) -> tuple[list[Array], tuple[int, ...]]:
    """The first two that lead anywhere new, and the racers that they came from."""
    found: list[Array] = []
    racers = []
    for direction, racer in candidates:
        rest = direction - sum(each * (each @ direction) / (each @ each) for each in found)
        if np.linalg.norm(rest) > 1e-5 * np.linalg.norm(direction):
            found.append(rest)
            racers += [racer] * (racer is not None)
        if len(found) == 2:
            break
    return found, tuple(racers)  # type: ignore[arg-type]


def _plane(runs: Sequence[Run], kind: str, preferred: tuple[int, int]) -> Plane:
    order = [index for index in dict.fromkeys([*preferred, *range(len(runs))]) if index < len(runs)]
    sound = [index for index in order if not np.isnan(runs[index].outcome[0])]
    first = runs[(sound or order)[0]]
    network = first.network
    paths = {index: runs[index].path() for index in sorted(order) if runs[index].network == network}
    sound = [index for index in sound if index in paths]
    start, end = (first.path()[1][place].astype(float) for place in (0, -1))
    origin = end if kind == "random" else start

    def candidates() -> Iterator[tuple[Array, int | None]]:
        if kind == "ends":
            yield from ((paths[index][1][-1] - origin, index) for index in sound)
        if kind != "random" and sound:
            moves = np.concatenate([paths[index][1] for index in reversed(sound)]) - first.kept[0]
            yield from (
                (each, None) for each in _principal_directions(moves[:: -(1 + len(moves) // 400)][::-1])
            )
        for index in range(2):
            yield _random_direction(network, origin, first.recipe.seed, index), None
        yield from ((each, None) for each in np.eye(2, len(origin)))

    (u, v), through = _at_right_angles(candidates())
    tracks = {}
    for index, (epochs, thetas) in paths.items():
        moves = thetas - origin
        points = moves @ np.column_stack([u / (u @ u), v / (v @ v)])
        squares = np.einsum("ij,ij->i", moves, moves)
        distances = np.sqrt(np.maximum(squares - points**2 @ [u @ u, v @ v], 0))
        tracks[index] = Track(epochs, points, distances, np.linalg.norm(thetas - thetas[0], axis=1))
    if kind == "random":
        return Plane(np.array([origin, u, v]), tracks, tuple(sound[:1]), ((-1.0, 1.0), (-1.0, 1.0)))
    points = np.concatenate([np.zeros((1, 2)), *(tracks[index].points for index in sound)])
    spans = np.ptp(points, axis=0)
    margin = np.where(spans > 1e-6, 0.3 * spans, 1)
    (left, bottom), (right, top) = (
        (points.min(axis=0) - margin).tolist(),
        (points.max(axis=0) + margin).tolist(),
    )
    return Plane(np.array([origin, u, v]), tracks, through, ((left, right), (bottom, top)))


def losses_at(network: Network, basis: Array, places: Array, examples: Examples, out: Array) -> list[Task]:
    """Tasks that fill `out` with the mean loss at each place (a, b)."""
    later = network.parameter_count - network.sizes[0] * network.sizes[1] + 4 * network.sizes[1]
    chunk = max(1, TURN_WORK // (TOGETHER * later + 3 * network.parameter_count) // 64) * 64
    count, basis = len(examples.inputs), basis.astype(examples.inputs.dtype)

    def fill(firsts: range) -> Task:
        for first in firsts:
            some, total = slice(first, first + TOGETHER), np.zeros(1)
            for row in range(0, count, chunk):
                total = total + costs_on_plane(
                    network, basis, places[some], *examples.part(slice(row, row + chunk))[:2]
                )
                yield None
            out[some] = total / count

    return [fill(range(task * TOGETHER, len(places), THREADS * TOGETHER)) for task in range(THREADS)]


def _smoothed(losses: Array) -> Array:
    """Catmull–Rom interpolation of ln L, which passes through every sample and stays above 0."""
    size = len(losses)
    if size >= DRAWN_SIZE or not (np.isfinite(losses) & (losses > 0)).all():
        return losses
    at = np.linspace(0, size - 1, (size - 1) * (DRAWN_SIZE // (size - 1)) + 1)
    gap = abs(at[:, None] - np.arange(-1, size + 1))
    weights = np.where(gap < 1, (1.5 * gap - 2.5) * gap**2 + 1, ((2.5 - 0.5 * gap) * gap - 4) * gap + 2) * (
        gap < 2
    )
    return np.exp(weights @ np.pad(np.log(losses), 1, "reflect", reflect_type="odd") @ weights.T)


_planes = Recent[Plane]()


def terrain(recipes: tuple[Recipe, ...], landscape: Landscape) -> Iterator[Update[Terrain]]:
    runs = yield from trained(recipes)
    key = tuple(runs), landscape.plane, landscape.racers
    plane = _planes.get(key) or _planes.keep(key, _plane(*key))
    run, size = runs[(*plane.through, *plane.tracks)[0]], landscape.size
    examples = run.sets.train if landscape.loss == "train" else run.sets.test
    if size**2 * len(examples.inputs) * run.network.parameter_count > MAX_WORK:
        message = _("The landscape's size² × examples × parameters may be at most {limit:,}.")
        raise Refusal(message.format(limit=MAX_WORK), "landscape.size")
    domain = landscape.domain or plane.home
    places, losses, known = (
        np.stack(grid(domain, size), -1),
        np.empty((size, size)),
        np.zeros((size, size), bool),
    )
    for stride in [each for each in (4, 2) if (size - 1) % each == 0 and size > 4 * each] + [1]:
        wanted = np.zeros_like(known)
        wanted[::stride, ::stride] = True
        wanted &= ~known
        found = np.full(wanted.sum(), -1.0)
        for _pause in side_by_side(losses_at(run.network, plane.basis, places[wanted], examples, found)):
            yield Update(progress=0.5 + 0.49 * (known.sum() + (found != -1).sum()) / known.size)
        losses[wanted], known = found, known | wanted
        level = losses[::stride, ::stride].copy()
        surface = Surface.of(_smoothed(level), domain, ("a", "b"))
        yield Update(Terrain(level, surface, plane.tracks, plane.through, plane.home), 0.5 + known.mean() / 2)
