"""What a whole array of floats stands for. It is a filter: any doubt is left to `as_typed`."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from flint import arb

from exacthmm.core.numbers.floats import CONVERGENT_BELOW, SIMPLE, as_typed
from exacthmm.core.numbers.reals import ball_of

_LEAST, MOST_PLACES = np.float64(1e-270), 290
_DIGITS = {8: 17, 4: 9}  # that tell all floats of so many bytes apart
_DOUBT = 1e-9  # of the last digit, which is computed to within 1e-13


class Decimals(NamedTuple):
    """Each is units / 10^places, but for the `others`, which have their positions as keys."""

    units: Any
    places: Any
    others: dict[int, Fraction]

    @classmethod
    def of(cls, floats: Any) -> "Decimals":
        width = floats.itemsize
        is_usual = (np.abs(floats) > _LEAST) & (np.abs(floats) < CONVERGENT_BELOW[width])
        usual = np.where(is_usual, np.abs(floats), floats.dtype.type(1))
        sizes, spacings = usual.astype(float), np.spacing(usual).astype(float)
        units, places, is_sure = _shortest(sizes, spacings, _DIGITS[width])
        is_sure &= is_usual
        is_sure[_near_simple_fractions(sizes, spacings, SIMPLE[width])] = False
        if width == 8:  # `repr` keeps up to 15 digits, and millionths are simple as they stand
            millionths = np.rint(np.clip(floats, -1e9, 1e9) * 1e6)
            is_short = millionths / 1e6 == floats
            units[is_short], places[is_short] = np.abs(millionths[is_short]), 6
            is_sure |= is_short
        doubtful = np.flatnonzero(~is_sure)
        distinct, which = np.unique(floats[doubtful], return_inverse=True)
        typed = map([*map(as_typed, distinct)].__getitem__, which.tolist())
        others = dict(zip(doubtful.tolist(), typed, strict=True))
        return cls(np.where(floats < 0, -units, units), places, others)


def balls_of(rows: Sequence[Any]) -> list[list[arb]]:
    """Around what some arrays of one type stand for, at the working precision."""
    units, places, others = Decimals.of(np.concatenate(rows))
    powers = [arb(10) ** count for count in range(places.max() + 1)]
    balls = [n / powers[count] for n, count in zip(units.tolist(), places.tolist(), strict=True)]
    for position, value in others.items():
        balls[position] = ball_of(value)
    flat = iter(balls)
    return [[*islice(flat, len(row))] for row in rows]


def _shortest(sizes: Any, spacings: Any, digits: int) -> tuple[Any, Any, Any]:
    """The decimals that `repr` prints, in units of about their last digit, and which are sure.

    What rounds to a float spans 1 to 99 such units. So it holds one multiple of 100 at most, and
    the shortest decimal is the nearest multiple of 100, 10 or 1 that it holds.
    """
    places = digits - 1 - np.floor(np.log10(sizes)).astype(np.intp)  # `reach` confirms it
    power, rest = _powers_of_ten()[:, places]
    product, lost = _exact_product(sizes, power)
    whole = product.astype(np.int64)
    hundreds = whole // 100 * 100
    beyond = (whole - hundreds) + (product - whole) + (lost + sizes * rest)
    reach = spacings * power / 2
    # Below a power of two, the floats are closer together than above it.
    is_sure = (reach > 0.51) & (reach < 49) & (np.frexp(sizes)[0] > 0.5)
    chosen = beyond
    for grid in (1, 10, 100):
        nearest = np.rint(beyond / grid) * grid
        gap = np.abs(nearest - beyond)
        chosen = np.where(gap < reach, nearest, chosen)
        is_sure &= (np.abs(gap - reach) > _DOUBT) & (grid / 2 - gap > _DOUBT)
    return hundreds + chosen.astype(np.int64), places, is_sure


def _exact_product(a: Any, b: Any) -> tuple[Any, Any]:
    """Dekker's: the rounded product, and exactly what the rounding lost."""

    def halves(x: Any) -> tuple[Any, Any]:
        spread = x * (2.0**27 + 1)
        high = spread - (spread - x)
        return high, x - high

    (a_high, a_low), (b_high, b_low), product = halves(a), halves(b), a * b
    return product, a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low


def _near_simple_fractions(sizes: Any, spacings: Any, simple: int) -> Any:
    """The positions at which some convergent could round to the float, by Euclid's algorithm.

    With a fractional part of X / 2^62, each remainder is |q X - 2^62 p| for a convergent p / q.
    """
    among = np.flatnonzero(sizes > 0.5 / simple)
    kept = sizes[among]
    slack = np.ldexp(spacings[among], 61).astype(np.int64) + 2
    remainder = np.ldexp(kept - np.floor(kept), 62).astype(np.int64)
    whole, before, denominator = (np.full(len(among), start) for start in (2**62, 0, 1))
    found = [among[:0]]
    while len(among):
        is_simple, is_near = denominator <= simple, remainder <= denominator * slack
        found.append(among[is_simple & is_near])
        going = np.flatnonzero(is_simple & ~is_near)
        among, slack, divisor, last = (
            a.take(going) for a in (among, slack, remainder, denominator)
        )
        quotient, remainder = np.divmod(whole.take(going), divisor)
        denominator = np.minimum(quotient, simple + 1) * last + before.take(going)
        whole, before = divisor, last
    return np.concatenate(found)


@cache
def _powers_of_ten() -> Any:
    """Each as the nearest double, and what that leaves."""
    powers = [10**places for places in range(MOST_PLACES)]
    return np.array([(float(power), float(power - int(float(power)))) for power in powers]).T
