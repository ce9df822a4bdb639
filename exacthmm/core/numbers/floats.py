"""What a float stands for."""

import math
from decimal import Decimal
from fractions import Fraction
from typing import Any

from exacthmm.errors import InputError

# By the bytes of a float: the largest denominator of a simple fraction, and a size below which one
# that rounds to the float is a convergent of it. Nearly every float32 has one up to a million.
SIMPLE, CONVERGENT_BELOW = {8: 10**6, 4: 1_000}, {8: 4_096, 4: 8}


def as_typed(number: Any) -> Fraction:
    """What a float's author typed: a simple fraction that rounds to it, or else its decimal."""
    if not math.isfinite(number):
        raise InputError(f"{number} is not a weight; give a finite number")
    text, is_double = _shortest_text(number), isinstance(number, float)
    typed = Fraction(*Decimal(text).as_integer_ratio())
    if typed.denominator <= SIMPLE[8] and (is_double or len(text) <= 8):
        return typed
    if is_double and abs(number) < CONVERGENT_BELOW[8] and not _could_be_simple(abs(number)):
        return typed
    simple = Fraction(float(number)).limit_denominator(SIMPLE[8 if is_double else 4])
    return simple if type(number)(float(simple)) == number else typed


def _shortest_text(number: Any) -> str:
    """Not NumPy's `str`, which follows its print options."""
    if isinstance(number, float):
        return float.__repr__(number)
    if getattr(number, "itemsize", 0) != 4:
        return str(number)
    import numpy as np

    plain = np.format_float_positional(number, trim="0")
    return min(plain, np.format_float_scientific(number, trim="-"), key=len)


def _could_be_simple(number: float) -> bool:
    """A convergent that rounds to the double is followed by a huge partial quotient."""
    remainder, whole = number.as_integer_ratio()
    before, denominator, simple = 0, 1, SIMPLE[8]
    while remainder and denominator <= simple:
        whole, (quotient, remainder) = remainder, divmod(whole, remainder)
        before, denominator = denominator, quotient * denominator + before
    return not remainder or before * (denominator + before) >= 1 / math.ulp(number)
