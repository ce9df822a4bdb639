"""Integer max-plus in lanes, for pruning. Its arithmetic is exact."""

from math import isqrt

import numpy as np
from numpy.typing import NDArray

from exacthmm.core.engine.fast.lanes import Indices, Lanes

Scores = NDArray[np.int64]

# Scores are never positive, and a possible path stays above IMPOSSIBLE / 2. Three IMPOSSIBLEs can
# be added before clipping without overflow.
IMPOSSIBLE = -(2**61)
_AFFORDABLE = 3_000  # states x edges up to which a lane may run from every start state


def below_zero(scores: Scores, axis: tuple[int, ...]) -> Scores:
    """Less the largest score. Shifting a whole layer shifts every path alike."""
    shifted = scores - scores.max(axis=axis, keepdims=True)
    return np.ascontiguousarray(np.where(scores == IMPOSSIBLE, IMPOSSIBLE, shifted))


class MaxPlus:
    """`sources` is [slot, target], and `edges` is [slot, target, matrix]."""

    one = np.int64(0)
    run_up = 24
    period = 2**62
    patience = 0

    def __init__(self, sources: Indices, edges: Scores) -> None:
        self.sources, self.edges = sources, edges[:, :, None]
        slots, width = sources.shape
        self.is_full = slots == width and bool((np.arange(slots) == sources.T).all())

    def advance(self, columns: Scores, evidence: Scores, matrices: Indices) -> Scores:
        leaving = columns + evidence
        edges = self.edges if self.edges.shape[3] == 1 else self.edges[..., matrices]
        candidates = edges + (leaving[:, None] if self.is_full else leaving.take(self.sources, 0))
        return np.maximum.reduce(candidates, axis=0, initial=IMPOSSIBLE)  # type: ignore[no-any-return]

    def rescaled(self, columns: Scores) -> tuple[Scores, int]:
        return columns, 0  # the ticks are such that no path overflows

    def levelled(self, columns: Scores) -> Scores:
        return below_zero(columns, axis=(0,))

    def differ(self, columns: Scores, others: Scores) -> NDArray[np.bool_]:
        return (columns != others).any(axis=0)  # type: ignore[no-any-return]


def arrivals(
    algebra: MaxPlus, initial: Scores, evidence: Scores, kinds: Indices, at: Indices
) -> Scores:
    """[state, step]: the best score into each vertex before its evidence, up to a shift."""
    edges = algebra.sources.size
    count = min(isqrt(3 * len(kinds)), 2**15 // edges + 1, len(kinds) // algebra.run_up + 1)
    lanes = Lanes(algebra, count, initial, evidence, kinds, at)
    swept = lanes.from_guesses(with_table=True)
    if swept is None and len(initial) * edges <= _AFFORDABLE:
        swept = lanes.run(_true_starts(lanes), with_table=True)
    if swept is None:
        lanes, swept = lanes.in_one_lane(with_table=True)
    return lanes.by_state(swept.table)  # type: ignore[no-any-return]


def _true_starts(lanes: Lanes) -> Scores:
    """Learn what each stretch does to every start state, then chain the stretches."""
    width = len(lanes.initial)
    identity = np.where(np.eye(width, dtype=bool), 0, IMPOSSIBLE)[:, :, None]
    effects = lanes.run(identity).ends
    starts = np.empty((width, 1, lanes.count), np.int64)
    starts[:, 0, 0] = lanes.initial
    for lane in range(1, lanes.count):
        through = effects[:, :, lane - 1] + starts[:, 0, lane - 1]
        starts[:, 0, lane] = through.max(axis=1, initial=IMPOSSIBLE)
    return starts
