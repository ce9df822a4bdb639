"""Rows of weights that become exact only as they are read."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple, Self, TypeGuard

from flint import arb

from exacthmm.core.numbers.floats import as_typed


class LazyRow(Sequence[Any]):
    __slots__ = ()

    def balls(self) -> Sequence[Any]:
        """Around each weight, or else the weights themselves."""
        return self


class ArrayRow(LazyRow):
    """The weights in a NumPy vector. `table` is the matrix that it is a row of."""

    __slots__ = ("array", "table")

    def __init__(self, array: Any, table: Any = None) -> None:
        self.array = array
        self.table = table

    @classmethod
    def all_of(cls, table: Any) -> list[Self]:
        return [cls(row, table) for row in table]

    @staticmethod
    @abstractmethod
    def read(entry: Any) -> Fraction:
        """The weight that an entry means."""

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, index: Any) -> Any:
        part = self.array[index]
        return [*type(self)(part)] if isinstance(index, slice) else self.read(part)

    def __iter__(self) -> Iterator[Fraction]:
        return map(self.read, self.array)

    def nonzero(self) -> Any:
        """The positions of the weights that are not 0."""
        return self.array.nonzero()[0]

    def sums_to_one(self) -> bool:
        """To within the last bits of floats."""
        rounding = 2.0**-24 if self.array.dtype.char == "f" else 2.0**-53
        return bool(abs(self.array.astype(float).sum() - 1) <= len(self.array) * rounding)


class FloatRow(ArrayRow):
    """Each float means what its author typed."""

    __slots__ = ()
    read = staticmethod(lru_cache(maxsize=2**14, typed=True)(as_typed))


class BinaryRow(ArrayRow):
    """Each double means its own value, as it does to a program that is given it."""

    __slots__ = ()

    @staticmethod
    def read(entry: float) -> Fraction:
        return Fraction(entry)

    def balls(self) -> Sequence[Any]:
        return [*map(arb, self.array.tolist())]


class DecimalRow(ArrayRow):
    """Each entry is the text of a plain decimal."""

    __slots__ = ()

    @staticmethod
    def read(entry: str) -> Fraction:
        return Fraction(*Decimal(entry).as_integer_ratio())

    def nonzero(self) -> Any:
        import numpy as np

        return np.flatnonzero([bool(Decimal(text)) for text in self.array])


def is_array_row(row: object) -> TypeGuard[ArrayRow]:
    """Quicker than `isinstance`, which small models would notice."""
    return type(row) in (FloatRow, BinaryRow, DecimalRow)


def as_stored(row: Any) -> Any:
    """The entries as they were given, with their digits, before they are read as weights."""
    return row.array if is_array_row(row) else row


def table_of(rows: Sequence[Any]) -> Any:
    """The matrix behind these rows, if there is one."""
    if not (rows and is_array_row(rows[0])) or (table := rows[0].table) is None:
        return None
    is_whole = len(table) == len(rows) and all(getattr(row, "table", None) is table for row in rows)
    return table if is_whole else None


class Columns(NamedTuple):
    """Those of the matrix behind some rows, each read as they are."""

    table: Any
    kind: type[ArrayRow]

    @classmethod
    def of(cls, rows: Sequence[Any]) -> Self | None:
        return None if (table := table_of(rows)) is None else cls(table, type(rows[0]))

    def row(self, column: int) -> ArrayRow:
        return self.kind(self.table[:, column])
