"""Arithmetic in declared parameters, as people print it. The text is parsed, never evaluated."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import sympy
from flint import fmpq

from exacthmm import limits
from exacthmm.core.engine.symbolic import Polynomial, Ratio, Ring, lowest_terms
from exacthmm.core.numbers.printed import parse_number
from exacthmm.files.notation.grammar import Parser
from exacthmm.files.notation.tokens import checked_names, plain

__all__ = ["checked_names", "identical", "parse_formula"]


def parse_formula(text: str, names: Sequence[str]) -> Any:
    """Read `2p(1-p)`, `0.5 − p²` or `\\frac{p}{1+q}` as a sympy expression, multiplied out.

    Decimals are exact. What could be read in two ways, such as `1/2p`, is refused. Raises
    InputError.
    """
    ring, variables = _declared(tuple(names))
    return ring.expression(*_Expander(text, ring, variables).whole())


def identical(a: Any, b: Any) -> bool:
    """Whether two expressions or fractions are the same rational function."""
    ring = Ring([a, b])
    return ring.ratio(a) == ring.ratio(b)


@lru_cache(maxsize=16)
def _declared(names: tuple[str, ...]) -> tuple[Ring, dict[str, Polynomial]]:
    ring = Ring(map(sympy.Symbol, checked_names(names)))
    return ring, {plain(name): ring.generators[sympy.Symbol(name)] for name in names}


class _Expander(Parser[Ratio]):
    """Multiplies out as it reads, and stops before anything grows large."""

    def __init__(self, text: str, ring: Ring, variables: Mapping[str, Polynomial]) -> None:
        super().__init__(text, variables)
        self.one = ring.one
        self.variables = variables
        self.work = 0  # roughly, in products of two machine words

    def whole(self) -> Ratio:
        top, bottom = super().whole()
        if len(bottom) > 1:  # cancelling can lengthen: (p^99 - 1) / (p - 1)
            degrees = [n for n, m in zip(top.degrees(), bottom.degrees(), strict=True) if n and m]
            self.require(math.prod(degrees), limits.FORMULA_WORK // 20, "the work to cancel")
        top, bottom = lowest_terms(top, bottom)
        return self.bounded(top), self.bounded(bottom)

    def name(self, name: str) -> Ratio:
        return self.variables[name], self.one

    def added(self, a: Ratio, b: Ratio) -> Ratio:
        (top, bottom), (above, below) = a, b
        if bottom != below:
            top, above = self.times(top, below), self.times(above, bottom)
            bottom = self.times(bottom, below)
        return self.bounded(top + above), bottom

    def negated(self, value: Ratio) -> Ratio:
        return -value[0], value[1]

    def divided(self, a: Ratio, b: Ratio) -> Ratio:
        return self.multiplied(a, self.inverse(b))

    def number(self, digits: str) -> Ratio:
        number = parse_number(digits)
        self.require(
            max(number.digits, abs(number.places or 0)), limits.FORMULA_DIGITS, "the digits in"
        )
        assert number.value is not None
        return self.one * fmpq(*number.value.as_integer_ratio()), self.one

    def power(self, base: Ratio, exponent: Ratio) -> Ratio:
        count = exponent[0](*[0] * self.one.context().nvars())
        if not (exponent[0].is_constant() and exponent[1].is_one() and count.q == 1):
            self.fail("has an exponent that is no whole number; use powers like p^3")
        self.require(int(abs(count)), limits.FORMULA_LENGTH, "an exponent in")
        base = self.inverse(base) if count < 0 else base
        value = self.one, self.one
        for bit in f"{int(abs(count)):b}":
            value = self.multiplied(value, value)
            value = self.multiplied(value, base) if bit == "1" else value
        return value

    def inverse(self, value: Ratio) -> Ratio:
        top, bottom = value
        if top.is_zero():
            self.fail("divides by zero; correct the denominator")
        return bottom / top.leading_coefficient(), top / top.leading_coefficient()

    def multiplied(self, a: Ratio, b: Ratio) -> Ratio:
        return self.times(a[0], b[0]), self.times(a[1], b[1])

    def times(self, a: Polynomial, b: Polynomial) -> Polynomial:
        if a.is_one() or b.is_one():
            return b if a.is_one() else a
        self.require(a.total_degree() + b.total_degree(), limits.FORMULA_DEGREE, "the degree of")
        self.spend(len(a) * len(b) * (4 + len(self.variables) // 8 + (_bits(a) + _bits(b)) // 64))
        return self.bounded(a * b)

    def bounded(self, polynomial: Polynomial) -> Polynomial:
        self.require(len(polynomial), limits.FORMULA_TERMS, "the number of terms in")
        bits = _bits(polynomial)
        self.require(bits * 3 // 10, limits.FORMULA_DIGITS, "the digits in")
        self.spend(len(polynomial) * (4 + bits // 64))
        return polynomial

    def spend(self, work: int) -> None:
        self.work += work
        self.require(self.work, limits.FORMULA_WORK, "the work to expand")


def _bits(polynomial: Polynomial) -> int:
    return max(map(fmpq.height_bits, polynomial.coeffs()), default=0)
