from contextlib import suppress
from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from exacthmm import InputError, TooLargeError, limits
from exacthmm.files.notation.formulas import checked_names, identical, parse_formula

NAMES = ["p", "q", "a_1", "b1", "theta", "λ"]
p, q, a_1, b1, theta, lam = map(sympy.Symbol, NAMES)
R = sympy.Rational


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0.1 + .2", R(3, 10)),
        ("2p(1-p)", 2 * p * (1 - p)),
        ("(1 - p)(1 - q) p", (1 - p) * (1 - q) * p),
        ("pq^2", p * q**2),
        ("p^2q", p**2 * q),
        ("p**2 * 3", 3 * p**2),
        ("-p^2", -(p**2)),
        ("1 - -p", 1 + p),
        ("1 - p - q", 1 - p - q),
        ("p/q/2*3", 3 * p / (2 * q)),
        ("p/2 + q", p / 2 + q),
        ("2^3^2", 512),
        ("p^-2", p**-2),
        ("p^(4/2)", p**2),
        ("p¹²q⁻¹", p**12 / q),
        ("0.5 − 2·p × q", R(1, 2) - 2 * p * q),
        ("2.5e-3p + 2×10⁻³ + 5%", p / 400 + R(52, 1000)),
        ("½p", p / 2),
        (r"$\frac{p}{1+q} \cdot \left(1-p\right)^{2}$", p / (1 + q) * (1 - p) ** 2),
        (r"\tfrac12 p + 2\frac{p}{3}", 7 * p / 6),
        (r"\frac{\frac{1}{p}}{q}", 1 / (p * q)),
        (r"a_{1} b₁ [1 - \theta] λ", a_1 * b1 * (1 - theta) * lam),
        ("(p^2 - 1)/(p - 1)", p + 1),
    ],
)
def test_what_people_print(text, expected):
    assert sympy.cancel(parse_formula(text, NAMES) - expected) == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "ends where a number or a parameter belongs"),
        ("p +", "ends where"),
        ("(p", r"`\)`"),
        ("(p]", r"`\)`"),
        ("p)", "an operator"),
        ("2 3", "an operator"),
        ("0,5", "an operator"),
        ("p²^3", "an operator"),
        ("1/2p", r"\(1/2\)p or 1/\(2p\)"),
        ("p/q(1-q)", "ambiguous"),
        ("2½", "mixed number"),
        (r"1\frac{1}{2}p", "mixed number"),
        (r"\frac{p}", "`{`"),
        ("p/(q-q)", "divides by zero"),
        ("0^-1", "divides by zero"),
        ("p^q", "no whole number"),
        ("p^0.5", "no whole number"),
        ("p^(1/q)", "no whole number"),
        ("thetta", "did you mean 'theta'"),
        ("exp(p)", "unknown parameter 'exp'"),
        ("p.conjugate()", "unknown parameter"),
    ],
)
def test_what_is_refused_says_why(text, message):
    with pytest.raises(InputError, match=message):
        parse_formula(text, NAMES)


def test_text_is_never_evaluated(tmp_path):
    with pytest.raises(InputError):
        parse_formula(f"open({str(tmp_path / 'made')!r}, 'w')", ["open", "w"])
    assert list(tmp_path.iterdir()) == []


def test_names_that_sympy_knows_are_plain_symbols():
    names = ["I", "pi", "S", "gamma", "lambda"]
    assert parse_formula(" ".join(names), names) == sympy.Mul(*map(sympy.Symbol, names))


def test_names_written_together():
    names = ["a", "ab", "bc", "c"]
    assert parse_formula("ab", names) == sympy.Symbol("ab")
    with pytest.raises(InputError, match=r"a\*bc or ab\*c"):
        parse_formula("abc", names)
    with pytest.raises(InputError, match="list it under `parameters`"):
        parse_formula("p", [])


MANY = [f"x{i}" for i in range(40)]
LARGE = {
    "tower": "9**9**9**9",
    "nested powers": "((9^999)^999)^999",
    "open brackets": "(" * 100_000,
    "brackets within the length": "(" * 9_000 + "p" + ")" * 9_000,
    "fractions": r"\frac{" * 3_000,
    "tall tower": "1^" * 9_000 + "1",
    "degree": f"p^{limits.FORMULA_DEGREE + 1}",
    "exponent": "1e-999999999999",
    "digits": "1e-999999 p",
    "terms": "(1 + p + q + theta)^150",
    "binomials": "".join(f"(1+{name})" for name in MANY),
    "denominators": "+".join(f"1/(1+{name})" for name in MANY),
    "repeated work": "+".join(["(1+p+q)^90"] * 1_500),
    "cancelling": "{}/({})".format(*("".join(f"({x}^{n}-1)" for x in MANY[:8]) for n in (25, 1))),
}


@pytest.mark.parametrize("kind", LARGE)
def test_input_past_the_limits(kind):
    with pytest.raises(TooLargeError):
        parse_formula(LARGE[kind], NAMES + MANY)


def test_input_up_to_the_limits():
    assert parse_formula(f"p^{limits.FORMULA_DEGREE}", NAMES) == p**limits.FORMULA_DEGREE
    assert parse_formula("-" * 10_000 + "p", NAMES) == p
    long = sympy.Add(*(R(i + 1, j + 2) * p**i * q**j for i in range(30) for j in range(30)))
    assert parse_formula(str(long), NAMES) == long


leaves = st.sampled_from([p, q, theta]) | st.builds(R, st.integers(-9, 9), st.integers(1, 9))
expressions = st.recursive(
    leaves,
    lambda inner: (
        st.builds(sympy.Add, inner, inner)
        | st.builds(sympy.Mul, inner, inner)
        | st.builds(sympy.Pow, inner.filter(lambda x: sympy.cancel(x) != 0), st.integers(-2, 3))
    ),
    max_leaves=6,
)


@given(expressions, st.sampled_from([str, sympy.latex]))
def test_what_sympy_prints_is_read_back(expression, printer):
    assert sympy.cancel(parse_formula(printer(expression), NAMES) - expression) == 0


@given(expressions, expressions)
def test_identical_agrees_with_sympy(a, b):
    assert identical(a, b) == (sympy.cancel(a - b) == 0)
    assert identical(a * b + a, sympy.expand(a * (b + 1)))


def test_identical_takes_fractions():
    assert identical(Fraction(1, 2), (p + 1) / (2 * p + 2))
    assert identical(Fraction(1, 2), Fraction(2, 4))
    assert identical(Fraction(0), (p**2 - 1) / (p + 1) - p + 1)
    assert not identical(Fraction(1, 2), R(1, 2) + p / 10**40)


PIECES = [*"pq0129.+-*/^(){}[]e% _\\²⁻½−×⁄↑$٣", "**", r"\frac", r"\left(", "theta", "999"]


@settings(max_examples=max(1_000, settings().max_examples))
@given(st.text(max_size=20) | st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_gives_a_result_or_our_error(text):
    with suppress(InputError):
        assert parse_formula(text, NAMES).is_rational_function(*map(sympy.Symbol, NAMES))


@pytest.mark.parametrize(
    "names", [["2p"], ["p q"], [""], [1], [["p"]], ["e"], ["inf"], ["p²"], ["p", "p"], ["p1", "p₁"]]
)
def test_unusable_names(names):
    with pytest.raises(InputError) as caught:
        checked_names(names)
    assert caught.value.where == ("parameters", len(names) - 1)


@given(st.text(min_size=1, max_size=3))
def test_any_accepted_name_can_be_used(name):
    try:
        checked_names([name])
    except InputError:
        return
    assert parse_formula(f"1 - {name}", [name]) == 1 - sympy.Symbol(name)
