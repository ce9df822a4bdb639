"""Sum-product in lanes of hardware floats, which never underflow."""

import math
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exacthmm.core.engine.fast.lanes import Columns, Indices, Lanes
from exacthmm.core.engine.fast.scaled_weights import at_least, least
from exacthmm.core.numbers.hardware_floats import Floats, roundoff

SEAM = 2**11  # roundings, by which a lane's end may differ from the next one's start
_BETWEEN_RESCALINGS = 400  # halvings at most
_FLOOR = 2.0**-300  # so a value stays normal until then, and through two more weights


class SumProduct:
    """No weight is above 1, and neither is a row's sum, so no column grows.

    Rescaling moves each value that could underflow before the next one: up to a floor, or down to
    0. `has_moved` says whether there was one. `in_words` multiplies recurring steps first.
    """

    patience = 1  # it forgets gradually, so all guesses may be slightly off

    def __init__(
        self, matrix: Floats, evidence: Floats, kinds: Indices, upwards: bool, in_words: bool
    ) -> None:
        self.upwards, self.has_moved = upwards, False
        self.one, self.is_double = matrix.dtype.type(1), matrix.dtype == np.float64
        self.evidence, self.run_up = evidence, 40 if self.is_double else 56
        # The most halvings that a positive value loses in a step.
        bits = 3 - math.frexp(least(matrix))[1] - math.frexp(least(evidence))[1]
        size = int(math.log(len(kinds) / (8 * len(matrix)) + 1, evidence.shape[1] + 0.5))
        if in_words and (size := min(size, _BETWEEN_RESCALINGS // bits)) >= 3:
            self.into, words = _in_words(matrix, evidence, kinds[:-1], size)
            self.steps = np.zeros_like(words), words
            bits, self.run_up = bits * size, 120 // size
        else:
            self.into, self.steps = np.ascontiguousarray(matrix.T), (kinds, kinds[:0])
        self.period = _BETWEEN_RESCALINGS // bits

    def lanes(self, start: Floats) -> Lanes:
        """More lanes save calls, and cost run-ups. Without BLAS, those are dear."""
        width, length = len(start), len(self.steps[0])
        balanced = 2 * length if self.is_double else 40 * length // (width * (width + 5))
        count = max(1, min(math.isqrt(balanced), length // self.run_up))
        return Lanes(self, count, start, self.evidence, *self.steps)

    def rescaled(self, columns: Columns) -> tuple[Columns, Any]:
        largest, shift = np.frexp(columns.max(axis=(0, 1)))
        columns = columns * np.ldexp(1.0, -shift)
        if least(columns) < _FLOOR:
            columns, self.has_moved = at_least(columns, _FLOOR * largest, self.upwards), True
        return columns, shift

    def advance(self, columns: Columns, evidence: Columns, matrices: Indices) -> Any:
        if self.into.ndim == 3:
            return np.einsum("lts,sal->tal", self.into.take(matrices, axis=0), columns)
        return self.into.dot((columns * evidence)[:, 0])[:, None]

    def levelled(self, columns: Columns) -> Columns:
        largest = columns.max(axis=0)
        return columns / np.where(largest > 0, largest, 1)

    def differ(self, columns: Columns, others: Columns) -> NDArray[np.bool_]:
        """Half the seam is left for the roundings of levelling and of this test."""
        gaps = np.abs(columns - others) * (2 / SEAM / roundoff(columns.dtype))
        return (gaps > columns).any(axis=0)  # type: ignore[no-any-return]


def _in_words(
    matrix: Floats, evidence: Floats, kinds: Indices, size: int
) -> tuple[Floats, Indices]:
    """[word, target, source] for all words of `size` steps, and their order, with one to spare.

    This only regroups the products. The last block has the steps that fill no word.
    """
    blocks = steps = matrix.T * evidence.T[:, None, :]
    for _ in range(size - 1):
        blocks = (steps @ blocks[:, None]).reshape(-1, *matrix.shape)
    whole = len(kinds) // size * size
    rest = reduce(np.dot, steps[kinds[whole:][::-1]], np.eye(len(matrix)))
    words = np.ravel_multi_index(kinds[:whole].reshape(-1, size).T, (len(steps),) * size)
    return np.concatenate([blocks, [rest]]), np.append(words, [len(blocks), 0])
