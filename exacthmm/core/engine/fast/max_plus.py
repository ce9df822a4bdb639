"""The recurrence over integer max-plus, in NumPy, for pruning. Its arithmetic is exact.

A NumPy call costs more than the arithmetic of one step, so the steps are cut into stretches that
advance side by side, each in a lane.
"""

from math import isqrt

import numpy as np
from numpy.typing import NDArray

from exacthmm.core.progress import tracked

Scores = NDArray[np.int64]
Indices = NDArray[np.intp]

# Scores are never positive, and a possible path stays above IMPOSSIBLE / 2. Three IMPOSSIBLEs can
# be added before clipping without overflow.
IMPOSSIBLE = -(2**61)
_RUN_UP = 24  # steps, after which a column has usually forgotten where it started
_GUESSES = 3
_AFFORDABLE = 3_000  # states x edges up to which a lane may run from every start state


def below_zero(scores: Scores, axis: tuple[int, ...]) -> Scores:
    """Less the largest score. Shifting a whole layer shifts every path alike."""
    shifted = scores - scores.max(axis=axis, keepdims=True)
    return np.ascontiguousarray(np.where(scores == IMPOSSIBLE, IMPOSSIBLE, shifted))


def arrivals(
    initial: Scores, sources: Indices, edges: Scores, at: Indices, evidence: Scores
) -> Scores:
    """[step, state]: the best score into each vertex before its evidence, less a constant a step.

    `sources` is [slot, target], `edges` is [slot, target, matrix], `at` gives the matrix that
    leaves each step, and `evidence` is [state, step].
    """
    width, length = evidence.shape
    count = min(isqrt(2 * length), 2**15 // sources.size + 1)
    lanes = _Lanes(count, initial, sources, edges, at, evidence)
    table = lanes.from_guesses()
    if table is None and width * sources.size <= _AFFORDABLE:
        table = lanes.run(lanes.true_starts())[0]
    if table is None:
        table = _Lanes(1, initial, sources, edges, at, evidence).run(initial[:, None, None])[0]
    return table.transpose(3, 0, 1, 2).reshape(-1, width)[:length]


class _Lanes:
    """Columns are [state, start, lane]."""

    def __init__(
        self,
        count: int,
        initial: Scores,
        sources: Indices,
        edges: Scores,
        at: Indices,
        evidence: Scores,
    ) -> None:
        width, length = evidence.shape
        self.span = span = -(-length // count)
        self.count = count = -(-length // span)
        padding = span * count - length
        weights = np.pad(evidence, ((0, 0), (0, padding))).reshape(width, 1, count, span)
        self.weights = np.ascontiguousarray(weights.transpose(3, 0, 1, 2))
        self.matrix_at = np.pad(at, (0, padding + 1)).reshape(count, span).T
        self.initial, self.sources, self.edges = initial, sources, edges[:, :, None]

    def advance(self, columns: Scores, step: int) -> Scores:
        candidates = (columns + self.weights[step]).take(self.sources, axis=0)
        edges = self.edges
        candidates += edges if edges.shape[3] == 1 else edges[..., self.matrix_at[step]]
        return np.maximum.reduce(candidates, axis=0, initial=IMPOSSIBLE)  # type: ignore[no-any-return]

    def run(self, columns: Scores) -> tuple[Scores, Scores]:
        """The columns at each step of the stretches, and after their last."""
        table = np.empty((self.span, *columns.shape), np.int64)
        for step in tracked(range(self.span), self.span, "finding best paths"):
            table[step] = columns
            columns = self.advance(columns, step)
        return table, columns

    def from_guesses(self) -> Scores | None:
        """Guess where each lane starts, and keep the table only if each ends where the next starts.

        The first lane's start is known, so by induction every guess is then right, up to a shift.
        """
        ends = np.zeros((len(self.initial), 1, self.count), np.int64)
        for step in range(max(self.span - _RUN_UP, 0), self.span):
            ends = self.advance(ends, step)
        starts = self._handed_on(ends)
        for _ in range(_GUESSES):
            table, ends = self.run(starts)
            guessed, starts = starts, self._handed_on(ends)
            mistaken = (guessed != starts).any(axis=0).sum()
            if not mistaken:
                return table
            if 10 * mistaken > 9 * (self.count - 1):  # this chain does not forget
                break
        return None

    def true_starts(self) -> Scores:
        """Learn what each stretch does to every start state, then chain the stretches."""
        width = len(self.initial)
        effects = np.where(np.eye(width, dtype=bool), 0, IMPOSSIBLE)[:, :, None]
        for step in range(self.span):
            effects = self.advance(effects, step)
        starts = np.empty((width, 1, self.count), np.int64)
        starts[:, 0, 0] = self.initial
        for lane in range(1, self.count):
            through = effects[:, :, lane - 1] + starts[:, 0, lane - 1]
            starts[:, 0, lane] = through.max(axis=1, initial=IMPOSSIBLE)
        return starts

    def _handed_on(self, ends: Scores) -> Scores:
        starts = np.roll(below_zero(ends, axis=(0,)), 1, axis=2)
        starts[:, 0, 0] = self.initial
        return starts
