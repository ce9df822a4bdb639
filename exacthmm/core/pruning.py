"""Discards vertices that lie on no best path, using integer logarithms with a proven error.

Each weight's logarithm is rounded to an integer number of ticks, off by at most 1. A path has
n = 2T + 1 weights, so its integer score is off by at most n, and a true best path scores within 2n
of the best integer score. Integer max-plus arithmetic is exact, so a vertex whose best score falls
short by more than that is on no best path. What survives is left to exact arithmetic.
"""

from collections.abc import Sequence
from functools import cache
from math import isqrt
from typing import Any, NamedTuple

import numpy as np
from flint import arb, ctx
from numpy.typing import NDArray

from exacthmm.core.chain import Chain, Matrix, Pooled, Vector, Weight
from exacthmm.core.progress import tracked
from exacthmm.core.reals import ball_of

Scores = NDArray[np.int64]

# Scores are never positive, and a possible path stays above IMPOSSIBLE / 2. Three IMPOSSIBLEs can
# be added before clipping without overflow.
IMPOSSIBLE = -(2**61)
_PARALLEL_WORK = 3_000  # states x edges up to which running many stretches at once pays


class Pruned(NamedTuple):
    """`chain` holds only the `contested` steps, and at each only the states listed for it."""

    chain: Chain
    contested: Sequence[tuple[int, Sequence[int]]]
    settled: list[int]


def prune(chain: Chain) -> Pruned | None:
    """What is left of a chain for exact arithmetic, or None if no path has positive weight."""
    scores = _best_scores_through(chain)
    best = scores[0].max()
    if best <= IMPOSSIBLE:
        return None
    alive = scores >= best - 2 * (2 * chain.length + 1)
    undecided = alive @ np.ones(alive.shape[1], np.int32) > 1
    kept = undecided.copy()
    kept[1:] |= undecided[:-1]
    kept[:-1] |= undecided[1:]
    kept[[0, -1]] = True
    steps = np.flatnonzero(kept)
    states_of = cache(lambda row: tuple(np.flatnonzero(np.frombuffer(row, bool)).tolist()))
    rows = alive[steps].view(f"V{alive.shape[1]}").ravel().tolist()
    contested = list(zip(steps.tolist(), map(states_of, rows), strict=True))
    return Pruned(_restricted(chain, contested), contested, alive.argmax(axis=1).tolist())


def _restricted(chain: Chain, contested: Sequence[tuple[int, Sequence[int]]]) -> Chain:
    """Between two lone vertices every path runs alike, so one edge of weight 1 stands for that."""
    link = Matrix(1, [[0]], [[1]])

    @cache
    def vector(whole: Vector, states: Sequence[int]) -> Vector:
        return Vector([whole.values[state] for state in states])

    @cache
    def matrix(whole: Matrix, sources: Sequence[int], targets: Sequence[int]) -> Matrix:
        if len(sources) == len(targets) == 1:
            return link
        rows = whole.rows()
        return Matrix.from_rows([[rows[i][j] for j in targets] for i in sources])

    return Chain(
        vector(chain.initial, contested[0][1]),
        Pooled.of(
            matrix(chain.matrices[step], sources, targets)
            for (step, sources), (_, targets) in zip(contested, contested[1:], strict=False)  # noqa: RUF007
        ),
        Pooled.of(vector(chain.evidence[step], states) for step, states in contested),
        vector(chain.final, contested[-1][1]),
    )


class _Ticks:
    """Integer logarithms of a chain's weights, less the largest of their vector or matrix."""

    def __init__(self, chain: Chain) -> None:
        self.width = chain.width
        vectors = [chain.initial, chain.final, *chain.evidence.distinct.values()]
        weights = {weight for vector in vectors for weight in vector.values}
        for matrix in chain.matrices.distinct.values():
            weights.update(*matrix.weights)
        weights.discard(0)
        with ctx.workprec(96):
            logs: dict[Weight, Any] = {weight: ball_of(weight).log() for weight in weights}
            largest = max(
                (int(abs(log).upper().ceil().unique_fmpz()) for log in logs.values()), default=0
            )
            tick = arb(2) ** (58 - ((largest + 1) * (2 * chain.length + 1)).bit_length())
            # The balls are some 2^-30 of a tick wide, so the nearest integer is well within 1.
            self.of = {
                w: int((log * tick + 0.5).mid().floor().unique_fmpz()) for w, log in logs.items()
            }
        self.of[0] = IMPOSSIBLE

    def vectors(self, vectors: Sequence[Vector]) -> Scores:
        """[state, vector]"""
        padding = [IMPOSSIBLE] * self.width
        rows = [[*map(self.of.__getitem__, v.values), *padding[len(v.values) :]] for v in vectors]
        return _below_zero(np.array(rows, np.int64).T, axis=(0,))

    def matrices(self, matrices: Sequence[Matrix]) -> tuple[NDArray[np.intp], Scores]:
        """Sources [slot, target], shared by all the matrices, and scores [slot, target, matrix]."""
        slots: list[dict[int, int]] = [{} for _ in range(self.width)]
        entries = [
            (slots[target].setdefault(source, len(slots[target])), target, index, self.of[weight])
            for index, matrix in enumerate(matrices)
            for source, target, weight in matrix.edges()
        ]
        depth = max(1, *map(len, slots))
        sources = np.array([[*slot] + [0] * (depth - len(slot)) for slot in slots]).T
        scores = np.full((depth, self.width, len(matrices)), IMPOSSIBLE)
        *position, values = np.array(entries, np.int64).reshape(-1, 4).T
        scores[tuple(position)] = values
        return np.ascontiguousarray(sources), _below_zero(scores, axis=(0, 1))


def _below_zero(scores: Scores, axis: tuple[int, ...]) -> Scores:
    """Shifting a whole layer shifts every path alike."""
    shifted = scores - scores.max(axis=axis, keepdims=True)
    return np.ascontiguousarray(np.where(scores == IMPOSSIBLE, IMPOSSIBLE, shifted))


def _indices(pool: Pooled[Any]) -> NDArray[np.intp]:
    """The order of a pool, as positions among its distinct items."""
    if len(pool.distinct) == 1:
        return np.zeros(len(pool), np.intp)
    position = {key: index for index, key in enumerate(pool.distinct)}
    if len(position) <= 256:
        return np.frombuffer(bytes(map(position.__getitem__, pool.order)), np.uint8).astype(np.intp)
    return np.fromiter(map(position.__getitem__, pool.order), np.intp, len(pool))


def _best_scores_through(chain: Chain) -> Scores:
    """[step, state]: the best integer score of a whole path through each vertex."""
    ticks = _Ticks(chain)
    initial, final = ticks.vectors([chain.initial, chain.final]).T
    evidence = ticks.vectors(list(chain.evidence.distinct.values()))[:, _indices(chain.evidence)]
    matrices, at = list(chain.matrices.distinct.values()), _indices(chain.matrices)
    transposed = [matrix.transposed() for matrix in matrices]
    scores = _arrivals(initial, *ticks.matrices(matrices), at, evidence)
    scores += _arrivals(final, *ticks.matrices(transposed), at[::-1], evidence[:, ::-1])[::-1]
    scores += evidence.T
    return scores


def _arrivals(
    initial: Scores,
    sources: NDArray[np.intp],
    edges: Scores,
    at: NDArray[np.intp],
    evidence: Scores,
) -> Scores:
    """[step, state]: the max-plus recurrence before each step's evidence.

    With few states a NumPy call costs more than its arithmetic, so the steps are cut into
    stretches that advance side by side: first from every start state, to learn each stretch's
    effect, and then from their true starts.
    """
    width, length = evidence.shape
    lanes = min(isqrt(4 * length), 2**16 // (width * sources.size) + 1)
    if width * sources.size > _PARALLEL_WORK:
        lanes = 1
    span = -(-length // lanes)
    padding = span * lanes - length
    weights = np.pad(evidence, ((0, 0), (0, padding))).reshape(width, lanes, span)
    weights = np.ascontiguousarray(weights.transpose(2, 0, 1))
    which = np.pad(at, (0, padding + 1)).reshape(lanes, span).T
    varying = edges.shape[2] > 1

    def advance(columns: Scores, step: int) -> Scores:
        """[state, start, lane] -> the same, one step on."""
        candidates = (columns + weights[step][:, None])[sources]
        candidates += (edges[:, :, which[step]] if varying else edges)[:, :, None]
        return candidates.max(axis=0, initial=IMPOSSIBLE)  # type: ignore[no-any-return]

    starts = np.empty((width, 1, lanes), np.int64)
    starts[:, 0, 0] = initial
    if lanes > 1:
        effects = np.where(np.eye(width, dtype=bool), 0, IMPOSSIBLE)[:, :, None]
        for step in range(span):
            effects = advance(effects, step)
        for lane in range(1, lanes):
            through = effects[:, :, lane - 1] + starts[:, 0, lane - 1]
            starts[:, 0, lane] = through.max(axis=1, initial=IMPOSSIBLE)
    table = np.empty((span, width, 1, lanes), np.int64)
    for step in tracked(range(span), span, "finding best paths"):
        table[step] = starts
        starts = advance(starts, step)
    return table.transpose(3, 0, 1, 2).reshape(-1, width)[:length]
