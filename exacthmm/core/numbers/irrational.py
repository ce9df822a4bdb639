"""Exact arithmetic on weights that were given as logarithms.

Such a weight is a rational power of e, 2 or 10, and every quantity is a ratio of sums of them.
Distinct rational powers of e are linearly independent over the rationals (Lindemann-Weierstrass),
and so are powers of 2 or 10 with exponents in [0, 1) (Eisenstein). Equality is therefore decided by
comparing coefficients, and the order of unequal values by ever tighter balls.
"""

import math
from fractions import Fraction
from functools import total_ordering
from typing import Any

from flint import arb, fmpq

from exacthmm import limits
from exacthmm.core.numbers.precision import working_precision
from exacthmm.core.numbers.rationals import decimal_places, exact_text
from exacthmm.errors import USE_DIGITS, InputError

BASES = {"ln": "e", "log2": "2", "log10": "10"}

Terms = dict[Fraction, Fraction]  # exponent -> coefficient, never 0
_ONE: Terms = {Fraction(0): Fraction(1)}


def power(scale: str, exponent: Fraction) -> "Fraction | Irrational":
    """The number whose logarithm on `scale` is `exponent`."""
    whole = 0 if scale == "ln" else math.floor(exponent)
    coefficient = Fraction(BASES[scale]) ** whole if whole else Fraction(1)
    return _simplest(scale, {exponent - whole: coefficient}, _ONE)


def rational_ball(value: Fraction | int) -> arb:
    """A ball around a fraction, at the working precision."""
    return arb(value.numerator) / value.denominator


@total_ordering
class Irrational:
    """An exact value that is no fraction, but mixes with them in `+ - * /` and comparisons."""

    __slots__ = ("bottom", "scale", "top")

    def __init__(self, scale: str, top: Terms, bottom: Terms) -> None:
        self.scale = scale
        self.top = top
        self.bottom = bottom

    def ball(self) -> arb:
        """A ball around the value, at the working precision."""
        log_base = arb(1) if self.scale == "ln" else arb(int(BASES[self.scale])).log()
        top, bottom = (
            sum(
                (rational_ball(c) * (log_base * fmpq(*e.as_integer_ratio())).exp()
                 for e, c in terms.items()),
                arb(0),
            )
            for terms in (self.top, self.bottom)
        )  # fmt: skip
        return top / bottom

    def _terms(self, other: "Irrational | Fraction | int") -> tuple[Terms, Terms]:
        if not isinstance(other, Irrational):
            return ({Fraction(0): Fraction(other)} if other else {}), _ONE
        if other.scale != self.scale:
            raise InputError("logarithms to different bases are mixed; use one scale throughout")
        return other.top, other.bottom

    def __add__(self, other: Any) -> Any:
        (top, bottom), scale = self._terms(other), self.scale
        if bottom == self.bottom:
            return _simplest(scale, _plus(self.top, top), bottom)
        top = _plus(_times(scale, self.top, bottom), _times(scale, top, self.bottom))
        return _simplest(scale, top, _times(scale, self.bottom, bottom))

    def __mul__(self, other: Any) -> Any:
        (top, bottom), scale = self._terms(other), self.scale
        return _simplest(scale, _times(scale, self.top, top), _times(scale, self.bottom, bottom))

    __radd__ = __add__
    __rmul__ = __mul__

    def __sub__(self, other: Any) -> Any:
        return self + other * -1

    def __rsub__(self, other: Any) -> Any:
        return self * -1 + other

    def __truediv__(self, other: Any) -> Any:
        return self * (Fraction(1) / other)

    def __rtruediv__(self, other: Any) -> Any:
        return Irrational(self.scale, self.bottom, self.top) * other

    def __pow__(self, count: int) -> Any:
        if count <= 0:
            return 1 / self**-count if count else Fraction(1)
        half = self ** (count // 2)
        return half * half * self if count % 2 else half * half

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Irrational) or other.scale != self.scale:
            return False
        if self.bottom == other.bottom:
            return self.top == other.top
        scale = self.scale
        return _times(scale, self.top, other.bottom) == _times(scale, other.top, self.bottom)

    def __lt__(self, other: Any) -> bool:
        if self == other:
            return False
        precision = 64
        while True:
            with working_precision(precision):
                theirs = other.ball() if isinstance(other, Irrational) else rational_ball(other)
                ours = self.ball()
            if not ours.overlaps(theirs):
                return bool(ours < theirs)
            precision *= 4

    def __hash__(self) -> int:
        # A ratio has many spellings, so only the base is safe to hash for all of them.
        return hash(self.scale)

    def __float__(self) -> float:
        with working_precision(128):
            return float(self.ball())

    def __repr__(self) -> str:
        top, bottom = (_sum_text(BASES[self.scale], terms) for terms in (self.top, self.bottom))
        return top if self.bottom == _ONE else f"({top}) / ({bottom})"


def _plus(left: Terms, right: Terms) -> Terms:
    total = left | {e: left.get(e, 0) + c for e, c in right.items()}
    return {e: c for e, c in total.items() if c}


def _times(scale: str, left: Terms, right: Terms) -> Terms:
    if left is _ONE or right is _ONE:
        return right if left is _ONE else left
    limits.require(
        max(len(left), len(right), len(left) * len(right) // 50),
        limits.IRRATIONAL_TERMS,
        "the number of terms in an exact sum of powers",
        USE_DIGITS,
    )
    total: Terms = {}
    for first, a in left.items():
        for second, b in right.items():
            exponent, coefficient = first + second, a * b
            if scale != "ln" and (whole := math.floor(exponent)):
                exponent -= whole
                coefficient *= Fraction(BASES[scale]) ** whole
            total[exponent] = total.get(exponent, 0) + coefficient
    return {e: c for e, c in total.items() if c}


def _simplest(scale: str, top: Terms, bottom: Terms) -> Fraction | Irrational:
    """A Fraction wherever the value is rational, so that an Irrational never equals one."""
    if not top:
        return Fraction(0)
    exponent, coefficient = next(iter(bottom.items()))
    if top.keys() == bottom.keys():
        ratio = top[exponent] / coefficient
        if all(top[e] == ratio * c for e, c in bottom.items()):
            return ratio
    if len(bottom) == 1 and bottom is not _ONE:  # `top` is copied, as `_times` skips `_ONE` itself
        top, bottom = _times(scale, dict(top), {-exponent: 1 / coefficient}), _ONE
    return Irrational(scale, top, bottom)


def _sum_text(base: str, terms: Terms) -> str:
    def term(exponent: Fraction, coefficient: Fraction) -> str:
        if not exponent:
            return exact_text(coefficient)
        if base != "e" and coefficient > 0:
            whole = round(math.log(coefficient.numerator, int(base)))
            whole -= round(math.log(coefficient.denominator, int(base)))
            if Fraction(base) ** whole == coefficient:
                exponent, coefficient = exponent + whole, Fraction(1)
        short = decimal_places(exponent, 6) is not None
        raised = f"{base}^{float(exponent):.15g}" if short else f"{base}^({exponent})"
        return raised if coefficient == 1 else f"{exact_text(coefficient)}*{raised}"

    return " + ".join(term(*item) for item in sorted(terms.items(), reverse=True))
