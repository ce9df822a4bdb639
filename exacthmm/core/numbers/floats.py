"""What a float stands for, and rows of floats that become fractions only as they are read."""

import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any

from exacthmm.errors import InputError

# By the bytes of a float: the largest denominator of a simple fraction, and a size below which one
# that rounds to the float is a convergent of it. Nearly every float32 has one up to a million.
SIMPLE, CONVERGENT_BELOW = {8: 10**6, 4: 1_000}, {8: 4_096, 4: 8}


def as_typed(number: Any) -> Fraction:
    """What a float's author typed: a simple fraction that rounds to it, or else its decimal."""
    if not math.isfinite(number):
        raise InputError(f"{number} is not a weight; give a finite number")
    text, is_double = str(number), isinstance(number, float)
    typed = Fraction(*Decimal(text).as_integer_ratio())
    if typed.denominator <= 10**6 and (is_double or len(text) <= 8):
        return typed
    if is_double and abs(number) < CONVERGENT_BELOW[8] and not _could_be_simple(abs(number)):
        return typed
    simple = Fraction(float(number)).limit_denominator(SIMPLE[8 if is_double else 4])
    return simple if type(number)(float(simple)) == number else typed


def _could_be_simple(number: float) -> bool:
    """A convergent that rounds to the double is followed by a huge partial quotient."""
    remainder, whole = number.as_integer_ratio()
    before, denominator, simple = 0, 1, SIMPLE[8]
    while remainder and denominator <= simple:
        whole, (quotient, remainder) = remainder, divmod(whole, remainder)
        before, denominator = denominator, quotient * denominator + before
    return not remainder or before * (denominator + before) >= 1 / math.ulp(number)


_remembered = lru_cache(maxsize=2**14, typed=True)(as_typed)


class LazyRow(Sequence[Any]):
    """Weights that are costly to have exactly, and so are made only as they are read."""

    __slots__ = ()

    def balls(self) -> Sequence[Any]:
        """Around each weight, or else the weights themselves."""
        return self


class FloatRow(LazyRow):
    """The weights that a NumPy vector stands for. `table` is the matrix that it is a row of."""

    __slots__ = ("array", "table")

    def __init__(self, array: Any, table: Any = None) -> None:
        self.array = array
        self.table = table

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, index: Any) -> Any:
        part = self.array[index]
        return [*map(_remembered, part)] if isinstance(index, slice) else _remembered(part)

    def __iter__(self) -> Iterator[Fraction]:
        is_short_double = self.array.itemsize == 8 and len(self.array) < 1_000
        return map(_remembered, self.array.tolist() if is_short_double else self.array)

    def sums_to_one(self) -> bool:
        """To within the last bits of its entries."""
        rounding = 2.0**-53 if self.array.itemsize == 8 else 2.0**-24
        return bool(abs(self.array.sum(dtype=float) - 1) <= len(self.array) * rounding)


def table_of(rows: Sequence[Sequence[Any]]) -> Any:
    """The matrix behind these rows, if there is one."""
    tables = [row.table for row in rows if type(row) is FloatRow]
    return tables[0] if tables and len(tables) == len(rows) else None
