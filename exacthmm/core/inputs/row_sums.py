"""Checks that a row of probabilities sums to 1, or misses it only by how it was printed."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from exacthmm.core.engine.chain import ZERO, Weight
from exacthmm.core.inputs.weights import LEFT_OUT, exact_number
from exacthmm.core.numbers.irrational import Irrational, power
from exacthmm.core.numbers.lazy_rows import as_stored, is_array_row
from exacthmm.core.numbers.printed import Printed, parse_number
from exacthmm.core.numbers.rationals import decimal_places, exact_text, over_common_denominator
from exacthmm.core.numbers.rounding import Rounding

_LAST_BIT = Fraction(1, 2**52)


def sums_to_one(row: Sequence[Weight]) -> bool:
    """Exactly; for symbols, identically; for an array, to within its floats' last bits."""
    if is_array_row(row) and row.sums_to_one():
        return True
    try:
        numerators, denominator = over_common_denominator([w for w in row if w is not ZERO])
    except AttributeError:
        total = sum(row)
        return bool((total.cancel() if hasattr(total, "cancel") else total) == 1)
    return sum(numerators) == denominator


def rounds_to_one(entries: Sequence[Any], scale: str) -> bool:
    """Whether numbers that print as these entries could sum to 1."""
    entries = [entry for entry in as_stored(entries) if entry is not LEFT_OUT]
    values = [exact_number(entry) for entry in entries]
    if not all(isinstance(value, Fraction | None) for value in values):
        return False
    noise = len(entries) * max(map(_float_error, entries, values), default=Fraction(0))
    if scale == "linear" and abs(sum(values) - 1) <= noise:
        return True
    low: Any = -noise
    high: Any = noise
    for value, slack in zip(values, _half_units(entries, scale), strict=True):
        if scale == "linear":
            low, high = low + max(value - slack, 0), high + value + slack
        elif value is not None:
            slack += noise * abs(value)
            low, high = low + power(scale, value - slack), high + power(scale, value + slack)
    return bool(low <= 1 <= high)


def sum_text(row: Sequence[Weight]) -> str:
    """A row's sum, for a message."""
    total = sum(row)
    if isinstance(total, Fraction) and (places := decimal_places(total, 8)) is not None:
        return format(Rounding(places=places)(total), "f")
    if isinstance(total, Fraction) and total.denominator < 10**6:
        return exact_text(total)
    if isinstance(total, Fraction | Irrational):
        gap = Rounding(digits=2)(total - 1).adjusted()
        return f"about {Rounding(digits=max(3, min(2 - gap, 25)))(total):g}"
    return str(total)


def _printed(entry: Any) -> Printed | None:
    if isinstance(entry, Printed):
        return entry
    if isinstance(entry, Fraction | Irrational) or hasattr(entry, "free_symbols"):
        return None
    return parse_number(str(entry))


def _half_units(entries: Sequence[Any], scale: str) -> list[Fraction]:
    """How far each entry may be from what it was rounded from.

    One decimal is too coarse to excuse a probability, unless it is a dropped trailing zero among
    entries with three or more.
    """
    printed = [_printed(entry) for entry in entries]
    places = [number.places or 0 if number else 0 for number in printed]
    enough, finest = (2 if scale == "linear" else 1), max(places, default=0)
    counted = [p if p >= enough else finest if p > 0 and finest >= 3 else None for p in places]
    return [Fraction(0) if p is None else Fraction(1, 2 * 10**p) for p in counted]


def _float_error(entry: Any, value: Fraction | None) -> Fraction:
    """The relative error of an entry that was evidently computed in floating point."""
    if getattr(entry, "itemsize", 8) < 8 and entry.dtype.kind == "f":
        return Fraction(1, 2**23)
    if isinstance(entry, Fraction):
        binary = entry.denominator.bit_count() == 1 and entry.denominator > 2**40
        return Fraction(binary, 2**52)
    if type(entry) is float and float(f"{entry:.12e}") != entry:  # no need to parse it
        return _LAST_BIT
    printed = _printed(entry)
    return _LAST_BIT * bool(value and printed and printed.digits >= 14)
