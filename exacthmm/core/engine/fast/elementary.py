"""Logarithms and exponentials with a known error, which NumPy's own do not promise."""

from math import factorial

import numpy as np

from exacthmm.core.numbers.hardware_floats import Floats

_LN_2 = "0.6931471805599453094172321214581766"
_TERMS = 16  # of the exponential series; at 0.35 they leave under 2^-68


def logarithms(doubles: Floats) -> Floats:
    """Natural ones of normal doubles, within 2^-48 (1 + their size).

    ln m = 2 atanh z, where z = (m - 1) / (m + 1) is at most 0.18, so ten terms leave under 2^-54.
    """
    mantissas, exponents = np.frexp(doubles)
    is_low = mantissas < 0.71
    mantissas = np.ldexp(mantissas, is_low)
    z = (mantissas - 1) / (mantissas + 1)
    square, series = z * z, np.full(z.shape, 2 / 19)
    for odd in range(17, 0, -2):
        series *= square
        series += 2 / odd
    return z * series + (exponents - is_low) * float(_LN_2)


def exponentials(logs: Floats) -> tuple[Floats, Floats]:
    """As values near 1 and powers of two, within 10 + 2 |log| roundings, for sizes under 2^40."""
    kind = logs.dtype.type
    powers = np.rint(logs.astype(float) / float(_LN_2))
    rest = logs - powers.astype(kind) * kind(_LN_2)  # NumPy 1 would compute in the array's type
    series = np.zeros_like(rest)
    for term in reversed(range(_TERMS)):
        series *= rest
        series += 1 / kind(factorial(term))
    return series, powers.astype(np.int64)
