"""Discards vertices that lie on no best path, using integer logarithms with a proven error.

Each weight's logarithm is rounded to an integer number of ticks, off by at most 1. A path has at
most n weights, so its integer score is off by at most n, and a true best path scores within 2n of
the best integer score. Integer max-plus arithmetic is exact, so a vertex whose best score falls
short by more than that is on no best path. What survives is left to exact arithmetic.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from math import frexp
from typing import NamedTuple

import numpy as np

from exacthmm.core.engine.chain import Chain, Inner, Matrix, Vector, Weight
from exacthmm.core.engine.fast import gaussians
from exacthmm.core.engine.fast.elementary import logarithms
from exacthmm.core.engine.fast.lanes import indices_of
from exacthmm.core.engine.fast.max_plus import IMPOSSIBLE, MaxPlus, Scores, arrivals, below_zero
from exacthmm.core.engine.recurrence import sweep, weigh
from exacthmm.core.engine.semirings import MAX_PLUS
from exacthmm.core.numbers import hardware_floats
from exacthmm.core.numbers.hardware_floats import Floats
from exacthmm.core.numbers.precision import working_precision
from exacthmm.core.numbers.reals import ball_of
from exacthmm.core.pooled import Pooled


class Pruned(NamedTuple):
    """`chain` holds only the `contested` steps, and at each only the states listed for it."""

    chain: Chain
    contested: Sequence[tuple[int, Sequence[int]]]
    settled: list[int]


def margin(weights_on_a_path: int) -> int:
    """In ticks: how far short of the best score a best path can fall."""
    return 2 * weights_on_a_path


def prune(chain: Chain) -> Pruned | None:
    """What is left of a chain for exact arithmetic, or None if no path has positive weight."""
    if chain.has_silent_vertices:
        return _pruned_edge_by_edge(chain)
    scores = _best_scores_through(chain)
    best = scores.max(axis=0)
    if best.min() <= IMPOSSIBLE:
        return None
    alive = scores >= best - margin(chain.most_weights_on_a_path)
    small = np.min_scalar_type(len(alive))
    undecided = alive.sum(axis=0, dtype=small) > 1
    settled = (alive * np.arange(len(alive), dtype=small)[:, None]).max(axis=0)
    kept = undecided.copy()
    kept[1:] |= undecided[:-1]
    kept[:-1] |= undecided[1:]
    kept[[0, -1]] = True
    steps = np.flatnonzero(kept)
    states_of = cache(lambda row: tuple(np.flatnonzero(np.frombuffer(row, bool)).tolist()))
    rows = alive.T.take(steps, axis=0).view(f"V{len(alive)}").ravel().tolist()
    contested = list(zip(steps.tolist(), map(states_of, rows), strict=True))
    return Pruned(_restricted(chain, contested), contested, settled.tolist())


def _pruned_edge_by_edge(chain: Chain) -> Pruned | None:
    """Silent vertices must take their turns, so NumPy would gain nothing. No step is settled."""
    weights: dict[Weight, None] = {}
    chain.map(weights.setdefault)
    (scores,) = _in_ticks(chain, [_logarithms([[*weights]])])
    ticks = dict(zip(weights, scores.tolist(), strict=True)) | {0: MAX_PLUS.zero}
    scored = chain.map(ticks.__getitem__)
    ahead = [arriving for arriving, _ in sweep(MAX_PLUS, scored.reversed())]
    best = max(weigh(MAX_PLUS, scored.initial.values, ahead[-1]))
    if best == MAX_PLUS.zero:
        return None
    least, contested = best - margin(chain.most_weights_on_a_path), []
    for step, (_, behind) in enumerate(sweep(MAX_PLUS, scored)):
        through = weigh(MAX_PLUS, behind, ahead.pop())
        contested.append((step, tuple([i for i, score in enumerate(through) if score >= least])))
    return Pruned(_restricted(chain, contested), contested, [])


def _restricted(chain: Chain, contested: Sequence[tuple[int, Sequence[int]]]) -> Chain:
    """Between two lone vertices every path runs alike, so one edge of weight 1 stands for that."""
    link = Matrix(1, [[0]], [[1]])

    @cache
    def vector(whole: Vector, states: Sequence[int]) -> Vector:
        inner = whole.inner and within(whole.inner.edges, whole.inner.order, states)
        return Vector([whole.values[state] for state in states], inner=inner)

    def within(whole: Matrix, order: Sequence[int], states: Sequence[int]) -> Inner:
        position = {state: index for index, state in enumerate(states)}
        kept = [position[state] for state in order if state in position]
        return Inner(part(whole, states, states), kept)

    def part(whole: Matrix, sources: Sequence[int], targets: Sequence[int]) -> Matrix:
        return Matrix.from_rows([[whole.weight(i, j) for j in targets] for i in sources])

    @cache
    def matrix(whole: Matrix, sources: Sequence[int], targets: Sequence[int]) -> Matrix:
        return link if len(sources) == len(targets) == 1 else part(whole, sources, targets)

    steps, states = zip(*contested, strict=True)
    return Chain(
        vector(chain.initial, states[0]),
        Pooled.of(map(matrix, chain.matrices.at(steps[:-1]), states, states[1:])),
        Pooled.of(map(vector, chain.evidence.at(steps), states)),
        vector(chain.final, states[-1]),
    )


def _logarithms(rows: Sequence[Sequence[Weight]]) -> Floats:
    """Those of some rows end to end, within 2^-47 (1 + their size). That of 0 is NaN."""
    doubles = hardware_floats.of_rows(rows, np.float64)
    logs = np.where(doubles > 0, logarithms(doubles), np.nan)
    ends = np.cumsum([*map(len, rows)])
    extreme = np.flatnonzero(~(doubles >= hardware_floats.NORMAL) & (doubles != 0))
    with working_precision(hardware_floats.BALL_BITS):
        log_of = cache(lambda weight: float(ball_of(weight).log()))
        for at, row in zip(extreme, ends.searchsorted(extreme, "right"), strict=True):
            logs[at] = log_of(rows[row][at - ends[row]])
    return logs


def _in_ticks(chain: Chain, parts: Sequence[Floats], error: float = 0) -> list[Scores]:
    """A tick is four times any error of the logarithms, and so large that no path overflows."""
    largest = float(max(np.nanmax(np.abs(logs), initial=0) for logs in parts)) + 1
    if largest > 1e290:  # then all that is possible counts alike
        return [np.where(np.isnan(logs), IMPOSSIBLE, 0) for logs in parts]
    error = max(error, largest * 2.0**-47, largest * chain.most_weights_on_a_path * 2.0**-60)
    per_unit = 2.0 ** (-2 - frexp(error)[1])
    return [np.fmax(np.rint(logs * per_unit), IMPOSSIBLE).astype(np.int64) for logs in parts]


def _vectors(vectors: Sequence[Vector], width: int) -> Floats:
    """Their logarithms, as [state, vector]."""
    is_vertex = np.arange(width) < np.array([[len(vector.values)] for vector in vectors])
    logs = np.full(is_vertex.shape, np.nan)
    logs[is_vertex] = _logarithms([vector.values for vector in vectors])
    return logs.T


def _both_ways(matrices: Sequence[Matrix], values: Scores, width: int) -> Iterator[MaxPlus]:
    """For going forwards, and then backwards. `values` has the scores of all their edges."""
    columns = [(at, j, s) for at, m in enumerate(matrices) for j, s in enumerate(m.sources)]
    counts = [len(sources) for *_, sources in columns]
    at, targets = (np.repeat([c[part] for c in columns], counts).astype(int) for part in (0, 1))
    sources = np.array([source for *_, each in columns for source in each], int)
    for tails, heads in ((sources, targets), (targets, sources)):
        edges, edge_of = np.unique(heads * width + tails, return_inverse=True)
        into, out_of = np.divmod(edges, width)
        slots = np.arange(len(edges)) - np.searchsorted(into, into)
        origins = np.zeros((slots.max(initial=0) + 1, width), np.intp)
        origins[slots, into] = out_of
        scores = np.full((*origins.shape, max(len(matrices), 1)), IMPOSSIBLE)
        scores[slots[edge_of], heads, at] = values
        yield MaxPlus(origins, below_zero(scores, axis=(0, 1)))


def _best_scores_through(chain: Chain) -> Scores:
    """[state, step]: the best score of a path through each vertex, less a constant a step."""
    matrices, width = list(chain.matrices.distinct.values()), chain.width
    densities = gaussians.log_densities(chain, np.float64)
    logs = (
        _vectors([chain.initial, chain.final], width),
        densities.value if densities else _vectors([*chain.evidence.distinct.values()], width),
        _logarithms([row for matrix in matrices for row in matrix.weights]),
    )
    ends, evidence, edges = _in_ticks(chain, logs, densities.error.max() if densities else 0)
    (initial, final), evidence = below_zero(ends, axis=(0,)).T, below_zero(evidence, axis=(0,))
    kinds, at = indices_of(chain.evidence), indices_of(chain.matrices)
    forwards, backwards = _both_ways(matrices, edges, width)
    scores = arrivals(forwards, initial, evidence, kinds, at)
    scores += arrivals(backwards, final, evidence, kinds[::-1], at[::-1])[:, ::-1]
    for row, weights in zip(scores, evidence, strict=True):
        row += weights.take(kinds)
    return scores
