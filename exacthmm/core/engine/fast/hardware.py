"""Sums over paths in hardware floats, with a proven error. They are the first rungs of precision.

No weight is negative, so nothing cancels: after n roundings a value is within a factor 1 - n u
of the truth, whatever the order of the sums, provided that nothing underflows. Columns are rescaled
by powers of two, which is exact, and any that could underflow before the next rescaling ends the
attempt. proofs/identities/test_rounding_bound.py has the steps. The roundoff u is 2^-53 for
doubles, and 2^-64 for extended floats.
"""

import math
from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
from flint import arb
from numpy.typing import NDArray

from exacthmm.core.engine.chain import Chain
from exacthmm.core.engine.fast.lanes import Columns, Indices, Lanes, Swept
from exacthmm.core.engine.fast.scaled_weights import SAFE, ScaledWeights, least
from exacthmm.core.numbers.hardware_floats import Floats, OutOfReachError, kind_with, roundoff
from exacthmm.core.numbers.precision import working_precision

SEAM = 2**11  # roundings, by which a lane's end may differ from the next one's start
TOTAL_RADIUS, SHARE_RADIUS = 1.125, 3  # in errors; a share has those of its part and of the whole
_LOOSEST = 2.0**-27  # of two totals, by which the upper may exceed the lower


def roundings(steps: int, states: int) -> int:
    """In a step: two for reading each of two weights, one product, and a dot product."""
    return (steps + 1) * (states + 5)


def likelihood(chains: Sequence[Chain], bits: int = 53) -> arb:
    """A ball around the product of their P(y), at the working precision. Raises OutOfReachError."""
    return _total(ScaledWeights(chains, kind_with(bits)))


def posteriors(chain: Chain, smoothed: bool) -> tuple[Floats, Floats]:
    """Lower and upper bounds on the filtered or smoothed table. Raises OutOfReachError."""
    weights = ScaledWeights([chain], np.float64)
    evidence, *upper = weights.evidence
    if upper and not smoothed:
        raise OutOfReachError
    factors, error = [evidence.take(weights.kinds, axis=1)], 0.0
    for backwards in (False, True)[: 1 + smoothed]:
        lanes, swept = _whole_table(weights, backwards)
        factors.append(lanes.by_state(swept.table)[:, :: -1 if backwards else 1])
        error += _error(weights, lanes)
    joint = _product(*factors)
    totals = joint.sum(axis=0)
    if not totals.all():
        raise OutOfReachError
    joint /= totals
    # What the lower evidence leaves out of the total may belong to any state.
    with working_precision(64):
        lacking = _looseness(_total(weights)) if upper else 0
    radius = SHARE_RADIUS * error + lacking
    return joint.T * (1 - radius), np.minimum(joint.T * (1 + radius) + lacking, 1)


def _total(weights: ScaledWeights) -> arb:
    """It grows with every weight, so it lies between those of lower and upper evidence."""
    total = reduce(arb.union, (_total_with(weights, evidence) for evidence in weights.evidence))
    if not _looseness(total) < _LOOSEST:
        raise OutOfReachError
    return total


def _looseness(total: arb) -> float:
    """More than upper / lower - 1."""
    return 3 * float(total.rad() / total.mid())


def _total_with(weights: ScaledWeights, evidence: Floats) -> arb:
    kinds, (width, count) = weights.kinds, evidence.shape
    # Words must recur, and stay far from underflow.
    size = int(math.log(len(kinds) / (8 * width) + 1, count + 0.5))
    size = min(size, SAFE // 3 // weights.bits)
    if size >= 3:
        blocks, words = _in_words(weights.matrix, evidence, kinds[:-1], size)
        algebra = _SumProduct(blocks, weights.bits, size)
        lanes = algebra.lanes(weights.initial, evidence, words)
    else:
        algebra = _SumProduct(weights.matrix.T, weights.bits)
        lanes = algebra.lanes(weights.initial, evidence, kinds)
    last = (lanes.length - 1) % lanes.span
    if (swept := lanes.from_guesses(range(last, last + 1))) is None:
        raise OutOfReachError
    arriving = swept.table[0, :, 0, -1]
    total = _product(arriving, evidence[:, kinds[-1]], weights.final).sum()
    # Each lane started from the column that the one before ended in, but for this factor.
    ends, starts = (columns.max(axis=(0, 1)) for columns in (swept.ends, swept.starts))
    if not (total and ends[:-1].all()):
        raise OutOfReachError
    seams = ends[:-1] / starts[1:]
    tops, bottoms = zip(*(x.as_integer_ratio() for x in (total, *seams)), strict=True)
    taken_out = int(swept.shifts[1, :-1].sum() + swept.shifts[0, -1])
    exponent = weights.exponent + taken_out - sum(n.bit_length() - 1 for n in bottoms)
    return math.prod(tops, start=arb(2) ** exponent) * arb(1, TOTAL_RADIUS * _error(weights, lanes))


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


def _whole_table(weights: ScaledWeights, backwards: bool) -> tuple[Lanes, Swept]:
    algebra = _SumProduct(weights.matrix if backwards else weights.matrix.T, weights.bits)
    start, order = (weights.final, -1) if backwards else (weights.initial, 1)
    lanes = algebra.lanes(start, weights.evidence[0], weights.kinds[::order])
    if swept := lanes.from_guesses(range(lanes.span)):
        return lanes, swept
    lanes = algebra.lanes(start, weights.evidence[0], weights.kinds[::order], count=1)
    return lanes, lanes.run(start[:, None, None], range(lanes.span))


def _error(weights: ScaledWeights, lanes: Lanes) -> float:
    """Of any column, as a share of its value. It is far below 1 within the limits on size."""
    count = roundings(len(weights.kinds) + 1, len(lanes.initial)) + lanes.count * SEAM
    return count * roundoff(lanes.initial.dtype)


def _product(*factors: Floats) -> Floats:
    """Of factors that are at most 2, so that a safe product had no small partial product."""
    product = factors[0] * factors[1]
    for factor in factors[2:]:
        product *= factor
    if product.min() < 2.0**-SAFE:
        is_positive = np.logical_and.reduce([factor > 0 for factor in factors])
        if (is_positive & (product < 2.0**-SAFE)).any():
            raise OutOfReachError
    return product


class _SumProduct:
    """In a step, no column grows, and no positive value falls by more than `bits` halvings.

    `into` is [target, source], or has such a block for each word of `size` steps and its evidence.
    """

    patience = 1  # it forgets gradually, so all guesses may be slightly off

    def __init__(self, into: Floats, bits: int, size: int = 1) -> None:
        bits *= size
        self.into = np.ascontiguousarray(into)
        self.one, self.is_double = into.dtype.type(1), into.dtype == np.float64
        self.run_up = (40 if self.is_double else 56) if size == 1 else 120 // size
        self.period = max(1, SAFE // 3 // bits)
        self.floor = 2.0 ** (self.period * bits - SAFE)

    def lanes(self, start: Floats, evidence: Floats, kinds: Indices, count: int = 0) -> Lanes:
        """More lanes save calls, and cost run-ups. Without BLAS, those are dear."""
        width = len(start)
        balanced = 2 * len(kinds) if self.is_double else 40 * len(kinds) // (width * (width + 5))
        count = count or max(1, min(math.isqrt(balanced), len(kinds) // self.run_up))
        steps = (kinds, kinds[:0]) if self.into.ndim == 2 else (np.zeros_like(kinds), kinds)
        return Lanes(self, count, start, evidence, *steps)

    def rescaled(self, columns: Columns) -> tuple[Columns, Any]:
        shift = np.frexp(columns.max(axis=(0, 1)))[1]
        columns = columns * np.ldexp(1.0, -shift)
        if columns.min() < self.floor and least(columns) < self.floor:
            raise OutOfReachError
        return columns, shift

    def advance(self, columns: Columns, evidence: Columns, matrices: Indices) -> Columns:
        if self.into.ndim == 3:
            return np.einsum("lts,sal->tal", self.into.take(matrices, axis=0), columns)  # type: ignore[no-any-return]
        return self.into.dot((columns * evidence)[:, 0])[:, None]  # type: ignore[no-any-return]

    def levelled(self, columns: Columns) -> Columns:
        largest = columns.max(axis=0)
        return columns / np.where(largest > 0, largest, 1)

    def differ(self, columns: Columns, others: Columns) -> NDArray[np.bool_]:
        """Half the seam is left for the roundings of levelling and of this test."""
        gaps = np.abs(columns - others) * (2 / SEAM / roundoff(columns.dtype))
        return (gaps > columns).any(axis=0)  # type: ignore[no-any-return]
