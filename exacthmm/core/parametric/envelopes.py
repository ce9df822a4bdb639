"""The semiring in which Viterbi runs for every value of a parameter at once."""

from collections.abc import Iterator
from functools import reduce
from typing import Any

from flint import fmpq_poly

from exacthmm.core.engine.semirings import Semiring
from exacthmm.core.parametric.algebraic import Point, Region, real_roots, sign_at

# The largest of some polynomials over one open interval, as (polynomial, where its piece ends).
# Pieces end wherever two different polynomials are both largest, even if one only touches.
Envelope = list[tuple[fmpq_poly, Point]]


def envelopes(low: Point, high: Point) -> Semiring[Envelope]:
    """Pointwise maximum and product, of polynomials that are positive between `low` and `high`."""

    def larger(left: Envelope, right: Envelope) -> Envelope:
        if not (left and right):
            return left or right
        pieces: Envelope = []
        start, extends = low, False
        for a, b, end, a_ends, b_ends in _overlaid(left, right):
            ties = set(real_roots((a - b) // a.gcd(b)))
            for cut in [*sorted(tie for tie in ties if start < tie < end), end]:
                sign = sign_at(a - b, Region(start, cut).sample())
                if extends:
                    pieces.pop()
                pieces.append((a if sign >= 0 else b, cut))
                extends = not (cut in ties or (a_ends and sign >= 0) or (b_ends and sign <= 0))
                start = cut
        return pieces

    def times(left: Envelope, right: Envelope) -> Envelope:
        return [(a * b, end) for a, b, end, _, _ in _overlaid(left, right)]

    return Semiring([], [(fmpq_poly([1]), high)], lambda each: reduce(larger, each, []), times)


def _overlaid(left: Envelope, right: Envelope) -> Iterator[tuple[Any, Any, Point, bool, bool]]:
    """Each stretch on which both are one polynomial: the two, its end, and whose end that is."""
    i = j = 0
    while i < len(left) and j < len(right):
        (a, a_end), (b, b_end) = left[i], right[j]
        end = min(a_end, b_end)
        yield a, b, end, end == a_end, end == b_end
        i, j = i + (end == a_end), j + (end == b_end)
