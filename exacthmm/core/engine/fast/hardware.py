"""Sums over paths in hardware floats, with a proven error. They are the first rungs of precision.

No weight is negative, so nothing cancels: after n roundings a value is within a factor 1 - n u of
the truth, whatever the order of the sums, provided that nothing underflows. The roundoff u is 2^-53
for doubles, and 2^-64 for extended floats.

Whatever could underflow is lowered to 0 in one sweep and raised in another. A sum grows with each
term, so the two enclose it; if they are far apart, the attempt ends.
proofs/identities/test_rounding_bound.py has the steps.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from flint import arb

from exacthmm.core.engine.chain import Chain
from exacthmm.core.engine.fast.scaled_weights import ScaledWeights
from exacthmm.core.engine.fast.sum_product import SEAM, SumProduct
from exacthmm.core.numbers.hardware_floats import Floats, OutOfReachError, kind_with, roundoff
from exacthmm.core.numbers.precision import working_precision

TOTAL_RADIUS, SHARE_RADIUS = 1.125, 3  # in errors; a share has those of its part and of the whole
_LOOSEST = 2.0**-24  # of two totals, by which the upper may exceed the lower
_LEAST_PART, _LEAST_WHOLE = 2.0**-1_000, 2.0**-920  # of a posterior, before dividing
_FEW_STATES = 32  # with fewer, and few symbols, balls are quicker than one lane


class _Sweep(NamedTuple):
    total: arb
    table: Floats  # [state, step], if it was asked for
    error: float  # of any column, as a share of its value
    is_true: bool  # whether nothing was lowered or raised


def roundings(steps: int, states: int) -> int:
    """In a step: two for reading each of two weights, one product, and a dot product."""
    return (steps + 1) * (states + 5)


def likelihood(chains: Sequence[Chain], bits: int = 53) -> arb:
    """A ball around the product of their P(y), at the working precision. Raises OutOfReachError."""
    weights = ScaledWeights(chains, kind_with(bits))
    lower = _sweep(weights)
    if lower.is_true:
        return lower.total
    upper = _sweep(weights, upwards=True).total
    _shortfall(lower.total, upper)  # raises if they are far apart
    return lower.total.union(upper)


def posteriors(chain: Chain, smoothed: bool) -> tuple[Floats, Floats]:
    """Lower and upper bounds on the filtered or smoothed table. Raises OutOfReachError."""
    weights, lacking = ScaledWeights([chain], np.float64), 0.0
    with working_precision(64):
        sweeps = [_sweep(weights, True, backwards) for backwards in (False, True)[: 1 + smoothed]]
        if lowered := [sweep.total for sweep in sweeps if not sweep.is_true]:
            if not smoothed:
                raise OutOfReachError
            upper = _sweep(weights, upwards=True).total
            lacking = sum(_shortfall(total, upper) for total in lowered)
    factors = [weights.lower.evidence.take(weights.kinds, axis=1), *(s.table for s in sweeps)]
    joint = math.prod(factors[1:], start=factors[0])
    if joint.min() < _LEAST_PART:
        is_lost = np.logical_and.reduce([joint < _LEAST_PART, *(factor > 0 for factor in factors)])
        joint[is_lost] = 0
        lacking += 2.0**-60 * is_lost.any()
    if (totals := joint.sum(axis=0)).min() < _LEAST_WHOLE:
        raise OutOfReachError
    joint /= totals
    radius = SHARE_RADIUS * sum(sweep.error for sweep in sweeps)
    lower, upper = around_share(joint.T, radius, lacking)
    return lower, np.minimum(upper, 1, out=upper)


def around_share(share: Floats, radius: float, lacking: float) -> tuple[Floats, Floats]:
    """What lowering left out of the total may belong to any state."""
    return share * (1 - radius - lacking), share * (1 + radius) + lacking


def _shortfall(lower: arb, upper: arb) -> float:
    """More than the share of the true total that the lower one lacks. Raises OutOfReachError."""
    if not (share := 1.01 * float((upper / lower - 1).abs_upper())) < _LOOSEST:
        raise OutOfReachError
    return share


def _sweep(
    weights: ScaledWeights, with_table: bool = False, backwards: bool = False, upwards: bool = False
) -> _Sweep:
    matrix, evidence, ends = weights.upper if upwards else weights.lower
    way = -1 if backwards else 1
    (start, final), kinds = ends.T[::way], weights.kinds[::way]
    algebra = SumProduct(
        matrix.T if backwards else matrix, evidence, kinds, upwards, not with_table
    )
    lanes = algebra.lanes(start)
    if (swept := lanes.from_guesses(with_table)) is None:
        if not with_table and len(start) < _FEW_STATES and evidence.shape[1] < len(kinds) // 10:
            raise OutOfReachError
        lanes, swept = lanes.in_one_lane(with_table)
    total = (swept.last[:, 0, -1] * evidence[:, kinds[-1]] * final).sum()
    # Each lane started from the column that the one before ended in, but for a factor.
    ended, started = (columns.max(axis=(0, 1)) for columns in (swept.ends, swept.starts))
    if not (total and ended[:-1].all()):
        raise OutOfReachError
    ratios = (x.as_integer_ratio() for x in (total, *ended[:-1] / started[1:]))
    tops, bottoms = zip(*ratios, strict=True)
    exponent = weights.exponent + int(swept.shifts[1, :-1].sum() + swept.shifts[0, -1])
    exponent -= sum(bottom.bit_length() - 1 for bottom in bottoms)
    error = (roundings(len(kinds) + 1, len(start)) + lanes.count * SEAM) * roundoff(start.dtype)
    return _Sweep(
        math.prod(tops, start=arb(2) ** exponent) * arb(1, TOTAL_RADIUS * error),
        lanes.by_state(swept.table)[:, ::way],
        error,
        weights.lower is weights.upper and not algebra.has_moved,
    )
