"""Arithmetic in declared parameters, as people print it. The text is parsed, never evaluated."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NoReturn

import sympy
from flint import fmpq

from exacthmm import limits
from exacthmm.core.engine.symbolic import Polynomial, Ratio, Ring, lowest_terms
from exacthmm.core.numbers.printed import parse_number
from exacthmm.errors import InputError, quoted
from exacthmm.files.notation.tokens import checked_names, plain, tokens

__all__ = ["checked_names", "identical", "parse_formula"]

_NUMERIC_FRACTION = ["⁄", "{", "number", "}", "{", "number", "}"]
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_FACTOR_STARTS = {"name", "⁄", *_CLOSING}


def parse_formula(text: str, names: Sequence[str]) -> Any:
    """Read `2p(1-p)`, `0.5 − p²` or `\\frac{p}{1+q}` as a sympy expression, multiplied out.

    Decimals are exact. What could be read in two ways, such as `1/2p`, is refused. Raises
    InputError.
    """
    limits.require(len(text), limits.FORMULA_LENGTH, "the length of a formula")
    ring, variables = _declared(tuple(names))
    return ring.expression(*_Parser(text, ring, variables).whole())


def identical(a: Any, b: Any) -> bool:
    """Whether two expressions or fractions are the same rational function."""
    ring = Ring([a, b])
    return ring.ratio(a) == ring.ratio(b)


@lru_cache(maxsize=16)
def _declared(names: tuple[str, ...]) -> tuple[Ring, dict[str, Polynomial]]:
    ring = Ring(map(sympy.Symbol, checked_names(names)))
    return ring, {plain(name): ring.generators[sympy.Symbol(name)] for name in names}


class _Parser:
    """Recursive descent that multiplies out as it goes, and stops before anything grows large."""

    def __init__(self, text: str, ring: Ring, variables: Mapping[str, Polynomial]) -> None:
        self.text = text
        self.one = ring.one
        self.variables = variables
        self.ahead = [("end", ""), *reversed(list(tokens(text, variables)))]
        self.depth = 0
        self.work = 0  # roughly, in products of two machine words

    def whole(self) -> Ratio:
        top, bottom = self.sum()
        self.expect("end", "an operator")
        if len(bottom) > 1:  # cancelling can lengthen: (p^99 - 1) / (p - 1)
            degrees = [n for n, m in zip(top.degrees(), bottom.degrees(), strict=True) if n and m]
            self.require(math.prod(degrees), limits.FORMULA_WORK // 20, "the work to cancel")
        top, bottom = lowest_terms(top, bottom)
        return self.bounded(top), self.bounded(bottom)

    def sum(self) -> Ratio:
        top, bottom = self.product()
        while self.next in ("+", "-"):
            above, below = self.product()
            if bottom != below:
                top, above = self.times(top, below), self.times(above, bottom)
                bottom = self.times(bottom, below)
            top = self.bounded(top + above)
        return top, bottom

    def product(self) -> Ratio:
        value, divided = self.signed(), False
        while self.next in ("*", "/") or self.next in _FACTOR_STARTS:
            if divided and self.next in _FACTOR_STARTS:
                self.fail("is ambiguous after `/`; add brackets, as in (1/2)p or 1/(2p)")
            divided = self.take("/")
            if not divided:
                self.take("*")
            factor = self.signed()
            value = self.multiplied(value, self.inverse(factor) if divided else factor)
        return value

    def signed(self) -> Ratio:
        self.depth += 1
        self.require(self.depth, limits.NESTING, "the nesting of")
        sign = 1
        while self.next in ("+", "-"):
            sign *= -1 if self.ahead.pop()[0] == "-" else 1
        top, bottom = self.atom()
        if self.take("^"):
            top, bottom = self.power((top, bottom), self.signed())
        elif self.take("↑"):
            top, bottom = self.power((top, bottom), self.atom())
        self.depth -= 1
        return top * sign, bottom

    def atom(self) -> Ratio:
        if self.next == "name":
            return self.variables[self.ahead.pop()[1]], self.one
        if self.next == "number":
            return self.number(self.ahead.pop()[1]), self.one
        if self.take("⁄"):
            return self.multiplied(self.bracketed(), self.inverse(self.bracketed()))
        if self.next not in _CLOSING:
            self.unexpected("a number or a parameter")
        return self.bracketed()

    def number(self, digits: str) -> Polynomial:
        if digits.isdigit() and [kind for kind, _ in self.ahead[:-8:-1]] == _NUMERIC_FRACTION:
            self.fail("could hold a mixed number; put + or * before the fraction")
        number = parse_number(digits)
        self.require(
            max(number.digits, abs(number.places or 0)), limits.FORMULA_DIGITS, "the digits in"
        )
        assert number.value is not None
        return self.one * fmpq(*number.value.as_integer_ratio())

    def bracketed(self) -> Ratio:
        if self.next not in _CLOSING:
            self.unexpected("`{`")
        closing = _CLOSING[self.ahead.pop()[0]]
        value = self.sum()
        self.expect(closing, f"an operator or `{closing}`")
        return value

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

    def require(self, size: int, limit: int, what: str) -> None:
        if size > limit:
            limits.require(size, limit, f"{what} {quoted(self.text)}", "write a smaller formula")

    @property
    def next(self) -> str:
        return self.ahead[-1][0]

    def take(self, kind: str) -> bool:
        return self.next == kind and bool(self.ahead.pop())

    def expect(self, kind: str, wanted: str) -> None:
        if not self.take(kind):
            self.unexpected(wanted)

    def unexpected(self, wanted: str) -> NoReturn:
        found = "ends" if self.next == "end" else f"has {quoted(self.ahead[-1][1])}"
        self.fail(f"{found} where {wanted} belongs; write it like 2*p*(1 - p)^2")

    def fail(self, problem: str) -> NoReturn:
        raise InputError(f"the formula {quoted(self.text)} {problem}")


def _bits(polynomial: Polynomial) -> int:
    return max(map(fmpq.height_bits, polynomial.coeffs()), default=0)
