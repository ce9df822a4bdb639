"""Turns the numbers that users give into exact weights, and their rows into tuples."""

import math
import numbers
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from functools import lru_cache
from typing import Any

from exacthmm import limits
from exacthmm.core.engine.arithmetic import INTEGERS, IRRATIONALS, Arithmetic
from exacthmm.core.engine.chain import ZERO, Weight
from exacthmm.core.inputs.labels import Labels, Where, as_list, describe
from exacthmm.core.numbers.floats import as_typed
from exacthmm.core.numbers.irrational import Irrational, power
from exacthmm.core.numbers.lazy_rows import is_array_row
from exacthmm.core.numbers.printed import Printed, parse_number
from exacthmm.core.numbers.reals import checked_scale
from exacthmm.errors import InputError, quoted

Row = tuple[Weight, ...]
Listed = Iterable[object]  # as users give a row or a matrix: in a list, an array or a mapping


class _Omission(Enum):
    LEFT_OUT = 0


LEFT_OUT = _Omission.LEFT_OUT  # an entry that a mapping omits: weight 0 on every scale


def exact_number(given: Any) -> Any:
    """A Fraction, an Irrational or a sympy expression; None for either infinity."""
    if type(given) is float and math.isfinite(given):
        return as_typed(given)
    if isinstance(given, str | Decimal):
        given = parse_number(str(given))
    if isinstance(given, Printed):
        return given.value
    if isinstance(given, Fraction | Irrational):
        return given
    if hasattr(given, "free_symbols"):
        if given.is_Float:
            return as_typed(float(given))
        if given.is_Rational:
            return Fraction(given.p, given.q)
        if not given.free_symbols:
            raise InputError(f"{quoted(given)} is not rational; give a fraction, or its logarithm")
        floats = (atom for atom in given.atoms() if atom.is_Float)
        return given.subs({atom: as_typed(float(atom)) for atom in floats})
    if isinstance(given, numbers.Rational):
        return Fraction(int(given.numerator), int(given.denominator))
    if isinstance(given, numbers.Real):
        return None if given in (-math.inf, math.inf) else as_typed(given)
    raise InputError(f"{quoted(given)} is not a number; write it like 0.25 or 1/4")


def weight(given: Any, scale: str) -> Weight:
    """The non-negative weight that `given` stands for on `scale`."""
    value = exact_number(given)
    if value is None:
        require_fitting_infinity(given, scale)
    if scale != "linear":
        if value is None:
            return ZERO
        noun = "cost" if scale == "cost" else "logarithm"
        if not isinstance(value, Fraction):
            raise InputError(f"the {noun} {quoted(given)} must be a plain number")
        most = limits.COST if scale == "cost" else limits.EXPONENT
        limits.require(int(abs(value)), most, f"the {noun} {quoted(given)}")
        return power(scale, value)
    if value is None or (value.is_negative if hasattr(value, "is_negative") else value < 0):
        raise InputError(
            f"the weight {quoted(given)} is negative; correct it or, if these are logarithms, "
            "set `scale` to ln, log2 or log10"
        )
    return ZERO if value == 0 else value


def require_fitting_infinity(given: object, scale: str) -> None:
    """What is impossible has the logarithm -inf, and the cost inf."""
    if parse_number(str(given)).is_plus_infinity != (scale == "cost"):
        cure = "for no edge, inf" if scale == "cost" else "if these are costs, set `scale: cost`"
        raise InputError(f"{given} is not a weight; give a finite number or, {cure}")


_remembered_weight = lru_cache(maxsize=4096, typed=True)(weight)
_REMEMBERED = (float, int, str)


class WeightReader:
    """Reads the rows of one model. `unusual` collects the weights that are not fractions."""

    def __init__(self, scale: str = "linear") -> None:
        self.scale = checked_scale(scale)
        self.unusual: list[Weight] = []

    def row(self, entries: Sequence[Any], where: Where) -> Row:
        """The weights of entries that `entries_of` has put in order."""
        if is_array_row(entries):
            return entries  # type: ignore[return-value]
        scale, row = self.scale, []
        for entry in entries:
            if entry is LEFT_OUT:
                row.append(ZERO)
                continue
            kind = type(entry)
            if kind is Fraction and scale == "linear" and entry.numerator >= 0:
                row.append(entry)
                continue
            try:
                value = (_remembered_weight if kind in _REMEMBERED else weight)(entry, scale)
            except InputError as error:
                message = f"in {describe(where)}, {error.message}"
                raise type(error)(message, (*where, len(row))) from None
            if type(value) is not Fraction:
                self.unusual.append(value)
            row.append(value)
        return tuple(row)

    @property
    def arithmetic(self) -> Arithmetic:
        """The exact arithmetic that suits all the weights read so far."""
        if not self.unusual:
            return INTEGERS
        if all(isinstance(weight, Irrational) for weight in self.unusual):
            return IRRATIONALS
        from exacthmm.core.engine.symbolic import Polynomials  # sympy is slow to import

        return Polynomials(self.unusual)

    def vector(self, given: object, labels: Labels, where: Where) -> Row:
        return self.row(entries_of(given, labels, where), where)

    def matrix(self, given: object, rows: Labels, columns: Labels, where: Where) -> tuple[Row, ...]:
        grid = grid_of(given, rows, columns, where)
        return tuple(self.row(entries, (*where, i)) for i, entries in enumerate(grid))


def entries_of(
    given: object, labels: Labels, where: Where, absent: Any = LEFT_OUT
) -> Sequence[Any]:
    """One entry a label, from a list in order or from a mapping."""
    if type(given) is not list and isinstance(given, Mapping):
        entries = [absent] * len(labels)
        for name, entry in given.items():
            position = labels.index(name, (*where, name))
            if entries[position] is not absent:
                raise InputError(f"{quoted(name)} is given twice; remove one", (*where, name))
            entries[position] = entry
        return entries
    listed = as_list(given, where)
    if len(listed) != len(labels.names):
        what = "a row of " if len(where) > 1 else ""
        raise InputError(
            f"{what}{describe(where)} has {len(listed)} entries for {len(labels)} {labels.kind}s; "
            f"give one for each {labels.kind}",
            where,
        )
    return listed


def grid_of(given: object, rows: Labels, columns: Labels, where: Where) -> list[Sequence[Any]]:
    """One row of entries a label, from lists or mappings at either level."""
    if len(rows.names) * len(columns.names) > limits.PARAMETERS:
        size = f"the size of {describe(where)}"
        limits.require(len(rows) * len(columns), limits.PARAMETERS, size)
    lines = entries_of(given, rows, where, absent={})
    return [entries_of(line, columns, (*where, i)) for i, line in enumerate(lines)]
