"""The recurrence in NumPy, over any semiring that it can compute in.

A NumPy call costs more than the arithmetic of one step, so the steps are cut into stretches that
advance side by side, each in a lane. Most chains soon forget where they started, so a lane's start
can be guessed, and then checked against the end of the lane before.
"""

from array import array
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from exacthmm.core.pooled import Pooled
from exacthmm.core.progress import tracked

Columns = NDArray[Any]  # [state, start, lane]
Indices = NDArray[Any]

_GUESSES = 6


class Algebra(Protocol):
    one: Any
    run_up: int  # steps, after which a column has usually forgotten where it started
    period: int  # steps between two rescalings
    patience: int  # runs in which nearly every guess may be wrong

    def advance(self, columns: Columns, evidence: Columns, matrices: Indices) -> Columns:
        """Through one step's evidence and the matrix that leaves it, in each lane."""

    def rescaled(self, columns: Columns) -> tuple[Columns, Any]:
        """Back within range, and by how much in each lane."""

    def levelled(self, columns: Columns) -> Columns:
        """Each in the same proportions, at a standard size."""

    def differ(self, columns: Columns, others: Columns) -> NDArray[np.bool_]:
        """For each lane, whether two levelled columns are in other proportions."""


class Swept(NamedTuple):
    """`table` is [step of the stretch, state, start, lane], before that step's evidence.

    `last` is its row for the step at which the last lane stops, since that one may be shorter.
    `shifts` has what rescaling took out of each lane: before that step, and in all.
    """

    starts: Columns
    table: Columns
    last: Columns
    ends: Columns
    shifts: Indices


class Lanes:
    """`evidence` is [state, kind]. For each step, `kinds` has its evidence and `at` its matrix."""

    def __init__(
        self, algebra: Algebra, count: int, initial: Any, evidence: Any, kinds: Indices, at: Indices
    ) -> None:
        self.length = len(kinds)
        self.span = -(-self.length // count)
        self.count = -(-self.length // self.span)
        self.algebra, self.initial, self.evidence = algebra, initial, evidence[:, None]
        self._steps = evidence, kinds, at
        self.kinds, self.at = self._by_lane(kinds), self._by_lane(at)

    def run(
        self, columns: Columns, with_table: bool = False, first: int = 0, lanes: Any = slice(None)
    ) -> Swept:
        """From step `first` of each stretch to its end."""
        algebra, kinds, at = self.algebra, self.kinds[:, lanes], self.at[:, lanes]
        starts = last = columns
        stop, shifts = (self.length - 1) % self.span, np.zeros((2, kinds.shape[1]), np.int64)
        table = np.empty((self.span * with_table, *columns.shape), columns.dtype)
        for step in tracked(range(first, self.span), self.span - first, "sweeping the trellis"):
            if with_table:
                table[step] = columns
            if step == stop:
                last = columns.copy()
            if step == first or step % algebra.period == 0:
                columns, shift = algebra.rescaled(columns)
                shifts[int(step >= stop) :] += shift
            columns = algebra.advance(columns, self.evidence.take(kinds[step], axis=2), at[step])
        return Swept(starts, table, last, columns, shifts)

    def from_guesses(self, with_table: bool) -> Swept | None:
        """A run in which each lane ends where the next starts, or None if none is found.

        The first lane's start is known, so by induction every guess is then right, up to a factor.
        """
        ends = np.full((len(self.initial), 1, self.count), self.algebra.one)
        if self.count > 1:
            ends = self.run(ends, first=max(self.span - self.algebra.run_up, 0)).ends
        swept = self.run(self._handed_on(ends), with_table)
        tolerated = 0.9 * (self.count - 1)
        for attempt in range(_GUESSES):
            starts = self._handed_on(swept.ends)
            if not len(mistaken := np.flatnonzero(self.algebra.differ(swept.starts, starts))):
                return swept
            if attempt >= self.algebra.patience and len(mistaken) > tolerated:
                break  # this chain does not forget
            tolerated = len(mistaken) / 2
            again = self.run(starts[..., mistaken], with_table, lanes=mistaken)
            for whole, part in zip(swept, again, strict=True):
                whole[..., mistaken] = part
        return None

    def in_one_lane(self, with_table: bool) -> tuple["Lanes", Swept]:
        """The same steps one after another, for a chain whose starts cannot be guessed."""
        lane = Lanes(self.algebra, 1, self.initial, *self._steps)
        return lane, lane.run(self.initial[:, None, None], with_table)

    def by_state(self, table: Columns) -> Any:
        """A whole table as [state, step]."""
        return table.transpose(1, 2, 3, 0).reshape(len(self.initial), -1)[:, : self.length]

    def _by_lane(self, indices: Indices) -> Indices:
        padded = np.zeros(self.span * self.count, indices.dtype)
        padded[: len(indices)] = indices
        return np.ascontiguousarray(padded.reshape(self.count, self.span).T)

    def _handed_on(self, ends: Columns) -> Columns:
        starts = np.roll(self.algebra.levelled(ends), 1, axis=2)
        starts[:, 0, 0] = self.initial
        return starts


def indices_of(pool: Pooled[Any]) -> Indices:
    """The order of a pool, as positions among its distinct items."""
    keys, order = list(pool.distinct), pool.order
    if len(keys) == 1:
        return np.zeros(len(pool), np.uint8)
    kind = np.min_scalar_type(len(keys))
    if isinstance(order, array):
        positions = np.zeros(max(keys) + 1, kind)
        positions[keys] = np.arange(len(keys))
        return positions.take(np.asarray(order))
    found = map({key: index for index, key in enumerate(keys)}.__getitem__, order)
    return np.frombuffer(bytes(found), kind) if kind == np.uint8 else np.fromiter(found, kind)
