"""Sums of powers behave as the real numbers that the decimal module computes."""

import itertools
import math
import operator
from decimal import Context, Decimal, localcontext
from fractions import Fraction

import pytest
import sympy

from exacthmm import InputError, TooLargeError, Trellis, limits
from exacthmm.core.numbers.irrational import power
from exacthmm.core.numbers.rationals import exact_text
from exacthmm.core.numbers.rounding import Rounding

E, ROOT = power("ln", Fraction(1)), power("log2", Fraction(1, 2))


@pytest.mark.parametrize(("scale", "base"), [("ln", Decimal(1).exp()), ("log2", 2), ("log10", 10)])
def test_arithmetic_and_order(scale, base):
    def samples(raised, third):
        a, b = raised("0.75"), raised("-1.5")
        return [a, b, third, a + b, (a + 3) / (b + 2), 2 / (a - b), a**5, a * a / b]

    ours = samples(lambda exponent: power(scale, Fraction(exponent)), Fraction(1, 3))
    with localcontext(prec=28):
        theirs = samples(lambda exponent: base ** Decimal(exponent), Decimal(1) / 3)
        for (a, x), (b, y) in itertools.product(zip(ours, theirs, strict=True), repeat=2):
            assert (a < b, a == b, a > b) == (x < y, x == y, x > y)
            for operation in (operator.add, operator.sub, operator.mul, operator.truediv):
                assert Rounding(12)(operation(a, b)) == Context(12).plus(operation(x, y))


def test_a_rational_result_is_a_fraction():
    results = [E**0, E * 0, E - E, (2 * E + 4) / (3 * E + 6), ROOT**4, power("log10", Fraction(-2))]
    assert results == [1, 0, 0, Fraction(2, 3), 4, Fraction(1, 100)]
    assert all(type(result) is Fraction for result in results)
    assert repr(3 / (2 * ROOT)) == "3/4*2^0.5"
    assert (ROOT + 1) * (ROOT - 1) == 1 != (E + 1) / (E + 2)


def test_equal_values_are_equal_however_they_are_spelt():
    for left, right in (((E * E - 1) / (E - 1), E + 1), (1 / (ROOT - 1), ROOT + 1)):
        assert left == right and hash(left) == hash(right) and not left < right


def test_a_tiny_difference_is_seen():
    larger = E + Fraction(1, 10**300)
    assert larger > E and not larger < E
    assert float(E) == math.e


def test_bases_do_not_mix():
    assert power("ln", Fraction(1, 2)) != ROOT
    with pytest.raises(InputError, match="different bases"):
        E + ROOT


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (3 * ROOT, "3*2^0.5"), (8 * ROOT, "2^3.5"), (1 - ROOT, "-1*2^0.5 + 1"), (1 / E, "e^-1"),
        (E / (E + 1), "(e^1) / (e^1 + 1)"), (power("log10", Fraction(-7, 3)), "10^(-7/3)"),
        (power("ln", Fraction("0.123456")), "e^0.123456"), (1 / ROOT, "2^-0.5"),
        (power("ln", Fraction("1e-7")), "e^(1/10000000)"),
    ],
)  # fmt: skip
def test_text(value, text):
    assert repr(value) == exact_text(value) == text


def test_a_sum_of_too_many_powers_is_refused(monkeypatch):
    def sum_of(count):
        return sum(E**n for n in range(count))

    long, short = sum_of(101), sum_of(100)
    monkeypatch.setattr(limits, "IRRATIONAL_TERMS", 200)
    assert short * short > short
    with pytest.raises(TooLargeError, match="digits="):
        long * short


def test_powers_as_weights_of_a_long_trellis():
    trellis = Trellis(["a b c"] * 70, [E] * 3, [[[2] * 3] * 3] * 69)
    assert trellis.likelihood() == 3**70 * 2**69 * E
    assert trellis.best_path_probability() == 2**69 * E


def test_powers_do_not_mix_with_symbols():
    with pytest.raises(InputError):
        Trellis(["a b"], [E, sympy.Symbol("p")]).likelihood()


def test_negative_powers():
    half, one = ROOT**-2, E**-1 * E
    assert (half, one) == (Fraction(1, 2), 1)
