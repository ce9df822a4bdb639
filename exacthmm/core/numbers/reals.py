"""Comparing a real number, or its logarithm, with a fraction, and never being wrong about it."""

from fractions import Fraction
from typing import Any, Literal, get_args

from flint import arb

from exacthmm import limits
from exacthmm.core.numbers.irrational import Irrational, power, rational_ball
from exacthmm.core.numbers.precision import (
    UndecidedError,
    current_precision,
    precisions,
    working_precision,
)
from exacthmm.errors import InputError, TooLargeError, quoted

Scale = Literal["linear", "ln", "log2", "log10", "cost"]
SCALES: tuple[Scale, ...] = get_args(Scale)
TIGHT_PRECISION = 2048  # a ball this tight that has not decided is almost surely on the spot
_ON_A_BOUNDARY = (
    "a value lies on a rounding boundary to hundreds of digits, and is too large to settle "
    "exactly; ask for one digit more or fewer"
)


class Enclosed:
    """A value that is cheap to enclose in a ball, and costly to have exactly."""

    __slots__ = ()

    def ball(self, precision: int) -> arb:
        """Accurate to about so many bits."""
        raise NotImplementedError

    def exact(self) -> Fraction | Irrational:
        """May raise TooLargeError."""
        raise NotImplementedError


Real = Fraction | Irrational | Enclosed


def checked_scale(scale: str) -> Scale:
    """`scale`, or an InputError that lists the scales."""
    if scale not in SCALES:
        raise InputError(
            f"unknown scale {quoted(scale)}; use linear, ln, log2, log10 or cost", ("scale",)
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
    """The ball itself, its logarithm, or as a cost minus its natural logarithm."""
    if scale == "linear":
        return ball
    if scale in ("ln", "cost"):
        return ball.log() if scale == "ln" else -ball.log()
    return ball.log() / (arb.const_log2() if scale == "log2" else arb.const_log10())


def as_cost(value: Any) -> Fraction | None:
    """The cost that a weight stands for, if that is a fraction."""
    if isinstance(value, Irrational):
        return None if value.exponent is None else -value.exponent
    return Fraction(0) if value == 1 else None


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
        return 1 if scale == "cost" else -1
    for precision in precisions(isinstance(value, Fraction)):
        with working_precision(precision):
            gap = on_scale(ball_of(value), scale) - rational_ball(bound)
            is_tight = gap.rad() < (abs(rational_ball(bound)) + 1) / 2**1024
        if gap.is_zero() or gap > 0 or gap < 0:
            return (gap > 0) - (gap < 0)
        if not isinstance(value, Enclosed):
            if (sign := _compare_exactly(value, bound, scale)) is not None:
                return sign
        elif precision >= TIGHT_PRECISION:
            try:
                return compare(value.exact(), bound, scale)
            except TooLargeError:
                if is_tight:
                    raise TooLargeError(_ON_A_BOUNDARY) from None
    raise UndecidedError


def _compare_exactly(value: Fraction | Irrational, bound: Fraction, scale: Scale) -> int | None:
    """None where the two are powers of different bases, and so are not equal."""
    if scale.startswith("log") and abs(bound) > limits.EXPONENT:
        return None
    other = bound if scale == "linear" else power(scale, bound)
    if (
        isinstance(value, Irrational)
        and isinstance(other, Irrational)
        and value.scale != other.scale
    ):
        return None
    sign = 0 if value == other else 1 if value > other else -1
    return -sign if scale == "cost" else sign
