"""Exact weights as NumPy floats of some `kind`, each within two roundings.

A result under `NORMAL` says only that the weight is under `TINY`, and is not 0. NaN says nothing.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from itertools import groupby
from typing import Any

import numpy as np

from exacthmm.core.numbers.decimals import MOST_PLACES, Decimals
from exacthmm.core.numbers.lazy_rows import BinaryRow, Columns, FloatRow
from exacthmm.core.numbers.precision import working_precision
from exacthmm.core.numbers.reals import ball_of
from exacthmm.core.pooled import Pooled

Floats = Any  # an array
Kind = Any  # np.float64, or np.longdouble where that has 64 bits

BALL_BITS = 128
NORMAL, TINY = 2.0**-1022, 2.0**-890
_MARK = 2.0**-1074
_RANGE = 900  # powers of two, to either side of 1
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
    for storage, alike in groupby(rows, _storage):
        some: list[Any] = list(alike)
        if storage:
            parts.append(of_array(np.concatenate([row.array for row in some]), kind, storage[1]))
            continue
        with working_precision(BALL_BITS):
            values = [x for row in some for x in (row.balls() if hasattr(row, "balls") else row)]
        parts.append(of_values(values, kind))
    return np.concatenate(parts)


def of_evidence(pool: Pooled[Any], kind: Kind) -> Floats:
    """That of its distinct vectors, end to end. Columns of one table are never made singly."""
    vectors: Any = pool.distinct
    if not isinstance(pool.source, Columns) or None in (symbols := [*vectors.sources.values()]):
        return of_rows([vector.values for vector in vectors.values()], kind)
    return of_rows([pool.source.kind(pool.source.table.T[symbols].ravel())], kind)


def of_array(floats: Floats, kind: Kind, is_binary: bool = False) -> Floats:
    """Of what its entries stand for, as in a `FloatRow` or a `BinaryRow`."""
    if is_binary or floats.dtype == kind:
        return floats.astype(kind, copy=False)
    pieces, is_tiny = [], np.abs(floats) < np.float64(TINY)
    for piece in np.array_split(
        np.where(is_tiny, floats.dtype.type(0), floats), len(floats) // _PIECE + 1
    ):
        units, places, others = Decimals.of(piece)
        pieces.append(units / _powers_of_ten(kind)[places])
        pieces[-1][[*others]] = of_values([*others.values()], kind)
    values = np.concatenate(pieces)
    values[is_tiny & (floats != 0)] = _MARK
    return values


def of_values(values: Sequence[Any], kind: Kind) -> Floats:
    """Of exact numbers or balls."""
    with working_precision(BALL_BITS):
        high = [*map(_nearest_double, values)]
        low = [*map(_rest, values, high)] if kind is np.longdouble else 0
    return np.array(high, kind) + np.array(low)


def _storage(row: Any) -> tuple[int, bool] | None:
    is_floats = type(row) is FloatRow or type(row) is BinaryRow
    return (row.array.itemsize, type(row) is BinaryRow) if is_floats else None


def _nearest_double(value: Any) -> float:
    if not hasattr(value, "denominator"):
        ball = ball_of(value)
        if abs(ball) < TINY:
            return 0.0 if ball.is_zero() else np.nan if ball.contains(0) else _MARK
        return float(ball) if ball.rel_accuracy_bits() > 70 and abs(ball) < 2.0**_RANGE else np.nan
    top, bottom = int(value.numerator), int(value.denominator)
    if abs(size := top.bit_length() - bottom.bit_length()) < _RANGE:
        return top / bottom
    return _MARK if size < 0 else np.nan


def _rest(value: Any, near: float) -> float:
    if not abs(near) > NORMAL:
        return 0.0
    if type(value) is not Fraction:
        return float(ball_of(value) - near)
    (top, bottom), (numerator, denominator) = value.as_integer_ratio(), near.as_integer_ratio()
    return (top * denominator - numerator * bottom) / (bottom * denominator)


@cache
def _powers_of_ten(kind: Kind) -> Floats:
    return np.array([kind(f"1e{places}") for places in range(MOST_PLACES)])
