"""Comparing a real number, or its logarithm, with a fraction, and never being wrong about it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from typing import Any, Literal, get_args

from flint import arb

from exacthmm.core.numbers.irrational import Irrational, power, rational_ball
from exacthmm.core.numbers.precision import current_precision, working_precision
from exacthmm.errors import InputError, TooLargeError, quoted

Scale = Literal["linear", "ln", "log2", "log10"]
SCALES: tuple[Scale, ...] = get_args(Scale)
FIRST_PRECISION = 128
TIGHT_PRECISION = 2048  # a ball this tight that has not decided is almost surely on the spot


@dataclass(frozen=True, slots=True)
class Enclosed:
    """A value that is cheap to enclose in a ball, and costly to have exactly."""

    ball: Callable[[int], arb]  # from a precision in bits
    exact: Callable[[], Fraction | Irrational]  # may raise TooLargeError


Real = Fraction | Irrational | Enclosed


def checked_scale(scale: str) -> Scale:
    """`scale`, or an InputError that lists the scales."""
    if scale not in SCALES:
        raise InputError(
            f"unknown scale {quoted(scale)}; use linear, ln, log2 or log10", ("scale",)
        )
    return scale


def ball_of(value: Any) -> arb:
    """A ball around any numeric value, at the working precision."""
    if isinstance(value, Irrational):
        return value.ball()
    if isinstance(value, Enclosed):
        return value.ball(current_precision())
    return value if isinstance(value, arb) else rational_ball(value)


def on_scale(ball: arb, scale: Scale) -> arb:
    """The ball itself, or its logarithm."""
    if scale == "linear":
        return ball
    if scale == "ln":
        return ball.log()
    return ball.log() / (arb.const_log2() if scale == "log2" else arb.const_log10())


def precisions() -> Iterator[int]:
    """Ever higher working precisions. The few distinct values let callers share cached balls."""
    return (FIRST_PRECISION * 4**n for n in count())


def is_zero(value: Real) -> bool:
    """Whether the value is exactly 0."""
    return compare(value, Fraction(0)) == 0


def compare(value: Real, bound: Fraction, scale: Scale = "linear") -> int:
    """The sign of (value on `scale`) - bound. The logarithm of 0 is below every bound.

    Raises TooLargeError only where the two agree to hundreds of digits, and the exact value that
    would settle it is out of reach.
    """
    if scale == "linear" and isinstance(value, int | Fraction):
        excess = value.numerator * bound.denominator - bound.numerator * value.denominator
        return (excess > 0) - (excess < 0)
    if scale != "linear" and is_zero(value):
        return -1
    for precision in precisions():
        if isinstance(value, Enclosed) and precision > TIGHT_PRECISION:
            return compare(_exact_to_decide(value), bound, scale)
        with working_precision(precision):
            gap = on_scale(ball_of(value), scale) - rational_ball(bound)
        if gap.is_zero() or gap > 0 or gap < 0:
            return (gap > 0) - (gap < 0)
        if scale != "linear" and not isinstance(value, Enclosed) and value == power(scale, bound):
            return 0
    raise AssertionError("unreachable: the precisions never run out")


def _exact_to_decide(value: Enclosed) -> Fraction | Irrational:
    try:
        return value.exact()
    except TooLargeError:
        raise TooLargeError(
            "a value lies on a rounding boundary to 600 digits, and is too large to settle "
            "exactly; ask for one digit more or fewer"
        ) from None
