"""Exact weights as NumPy floats of some `kind`: each within two roundings, or else NaN."""

from collections.abc import Sequence
from functools import cache
from itertools import groupby
from typing import Any

import numpy as np

from exacthmm.core.numbers.decimals import MOST_PLACES, Decimals
from exacthmm.core.numbers.floats import FloatRow
from exacthmm.core.numbers.precision import working_precision
from exacthmm.core.numbers.reals import ball_of

Floats = Any  # an array
Kind = Any  # np.float64, or np.longdouble where that has 64 bits

BALL_BITS = 128
_RANGE = 1_000  # powers of two, to either side of 1
_PIECE = 2**13  # entries, whose temporary arrays stay in the cache


class OutOfReachError(ArithmeticError):
    """Hardware floats cannot vouch for this."""


def kind_with(bits: int) -> Kind:
    """More than a double's are x86's 64. Elsewhere a long double is slow, or is just a double."""
    if bits <= 53:
        return np.float64
    one = np.longdouble(1)  # some systems declare 64 bits, and compute with 53
    if np.finfo(one.dtype).nmant != 63 or one + 2.0**-63 == one:
        raise OutOfReachError
    return np.longdouble


def roundoff(kind: Kind) -> float:
    return float(np.finfo(kind).eps) / 2


def of_rows(rows: Sequence[Sequence[Any]], kind: Kind) -> Floats:
    """End to end. Those that are arrays are never unpacked."""
    parts = [np.empty(0, kind)]
    for width, alike in groupby(rows, lambda row: type(row) is FloatRow and row.array.itemsize):
        some: list[Any] = list(alike)
        if width:
            parts.append(of_array(np.concatenate([row.array for row in some]), kind))
            continue
        with working_precision(BALL_BITS):
            values = [x for row in some for x in (row.balls() if hasattr(row, "balls") else row)]
        parts.append(of_values(values, kind))
    return np.concatenate(parts)


def of_array(floats: Floats, kind: Kind) -> Floats:
    """Of what its entries stand for."""
    if floats.dtype == kind:
        return np.where((floats == 0) | (np.abs(floats) > 2.0**-_RANGE), floats, np.nan)
    pieces = []
    for piece in np.array_split(floats, len(floats) // _PIECE + 1):
        units, places, others = Decimals.of(piece)
        pieces.append(units / _powers_of_ten(kind)[places])
        pieces[-1][[*others]] = of_values([*others.values()], kind)
    return np.concatenate(pieces)


def of_values(values: Sequence[Any], kind: Kind) -> Floats:
    """Of exact numbers or balls."""
    with working_precision(BALL_BITS):
        high, low = np.array([*map(_two_doubles, values)]).reshape(-1, 2).T
    return high.astype(kind) + low


def _two_doubles(value: Any) -> tuple[float, float]:
    """The nearest, and what that leaves."""
    if not hasattr(value, "denominator"):
        ball = ball_of(value)
        is_tight = ball.rel_accuracy_bits() > 70 and 2.0**-_RANGE < abs(ball) < 2.0**_RANGE
        high = float(ball) if is_tight or ball.is_zero() else np.nan
        return high, float(ball - high)
    top, bottom = int(value.numerator), int(value.denominator)
    if abs(top.bit_length() - bottom.bit_length()) >= _RANGE:
        return np.nan, np.nan
    numerator, denominator = (high := top / bottom).as_integer_ratio()
    return high, (top * denominator - numerator * bottom) / (bottom * denominator)


@cache
def _powers_of_ten(kind: Kind) -> Floats:
    return np.array([kind(f"1e{places}") for places in range(MOST_PLACES)])
