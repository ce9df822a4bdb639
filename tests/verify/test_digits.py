"""The rules of docs/verdicts.md on precision and noise, at their edges."""

import math
from fractions import Fraction

import pytest
from flint import arb

from exacthmm.core.numbers.printed import parse_number
from exacthmm.core.numbers.rounding import approximate
from exacthmm.errors import TooLargeError
from exacthmm.verify import digits
from tests.enclosures import Scripted
from tests.examples import MODEL, results_of, verdicts_of

U = Fraction(1, 2**53)
HAIR = Fraction(1, 10**60)


def reading(text, scale="linear"):
    printed = parse_number(text)
    return digits.Reading(printed.value, printed.places, scale)


def never_settled(text):
    """A value known only through balls, each of which contains `text`."""

    def exact():
        raise TooLargeError("out of reach")

    return Scripted(lambda bits: arb(text) + arb(0, arb(2) ** -bits), exact)


@pytest.mark.parametrize(
    ("true", "factor", "printed", "expected"),
    [
        ("0.108", "10", "1.08", "exact"), ("0.108", "1/10", "0.011", "rounded"),
        ("0.108", "-1", "-0.11", "rounded"), ("0.108", "-1", "-0.10", "truncated"),
        ("0.102", "-1", "-0.11", None), ("0.108", "10", "0.0108", None),
        ("0.008", "1", "0.00", "truncated"), ("0.008", "-1", "0.00", "truncated"),
        ("0.93", "1", "1.0", None), ("0", "1", "-inf", None), ("0.108", "10", "1.0", "truncated"),
    ],
)  # fmt: skip
def test_agreement_with_a_multiple(true, factor, printed, expected):
    assert digits.agreement(Fraction(true), reading(printed), Fraction(factor)) == expected


@pytest.mark.parametrize(
    ("true", "expected"), [("0.12", "rounded"), ("0.125", "rounded"), ("0.13", None)]
)
def test_a_value_on_a_boundary_that_cannot_be_settled(true, expected):
    assert digits.agreement(never_settled(true), reading("0.12")) == expected


def test_approximations():
    assert approximate(Fraction(1, 3), "linear") == Fraction(1, 3)
    assert approximate(never_settled("0.3"), "linear") == Fraction(3, 10)
    assert approximate(never_settled("1e-200"), "linear") == Fraction(1, 10**200)
    assert approximate(never_settled("0"), "linear") == 0
    assert approximate(never_settled("1"), "ln") == 0
    assert approximate(Fraction(0), "ln") is None
    assert approximate(Fraction(2), "ln") == Fraction("0.693147180559945309417232121458")
    assert approximate(Scripted(lambda _: arb("1e-200000"), None), "linear") == 0


def test_the_relative_error_is_the_documented_one():
    assert digits.float_error(7, 3, Fraction(-10), 2) == U * (16 + 7 * (3 + 4 + 5)) * 3


E = Fraction(1, 10**12)


@pytest.mark.parametrize(
    ("printed", "is_posterior", "slack"),
    [
        ("0.250000000000000", False, E / 4),
        ("0.25000000000000", True, E / 4),
        ("0.250000000000000", True, E),
        ("7.0e-18", True, E),
        ("-1.0e-17", True, E),
        ("6.9e-18", True, E * Fraction("6.9e-18")),  # too small to be a difference from 1
    ],
)
def test_noise_reaches_this_far_and_no_further(printed, is_posterior, slack):
    given = reading(printed)
    for sign in (1, -1):
        edge = given.value + sign * (slack + Fraction(1, 2 * 10**given.places))
        assert digits.is_noise(edge, given, E, is_posterior)
        assert not digits.is_noise(edge + sign * HAIR, given, E, is_posterior)


def test_a_posterior_of_0_may_be_off_absolutely():
    for printed in ("1e-12", "1e-30", "-1e-12"):
        assert digits.is_noise(Fraction(0), reading(printed), E, True)
    assert not digits.is_noise(Fraction(0), reading("2e-12"), E, True)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(("share", "expected"), [("0.999", True), ("1.001", False)])
def test_noise_in_a_logarithm(sign, share, expected):
    error = 100 * U
    printed = -25 + sign * Fraction(share) * (2 * error + 8 * U * 25)
    given = digits.Reading(printed, 40, "log2")
    assert digits.is_noise(Fraction(1, 2**25), given, error, False) is expected


def error(steps, states, likelihood=1, iterations=0):
    roundings = 16 + steps * (states + 4 + Fraction(abs(round(math.log(likelihood))), 2))
    return U * roundings * (iterations + 1)


UNOBSERVED = MODEL.replace("observations: x y x\n", "")
IMPOSSIBLE = MODEL.replace("[[0.6, 0.4], [0.2, 0.8]]", "[[1, 0], [1, 0]]")
L = Fraction("0.08944")


@pytest.mark.parametrize(
    ("model", "claim", "true", "slack"),
    [
        (MODEL, "likelihood: #", L, L * error(3, 2, L)),
        (MODEL, "forward: #, t: 1, state: B", "0.1", error(3, 2, L) / 10),
        (MODEL, "forward: #, t: 1, state: B, normalized: true", "0.25", error(3, 2, L)),
        (MODEL, "smoothed: #, t: 1, state: A", "408/559", error(3, 2, L)),
        (MODEL, "reestimated_initial: #, state: A, iteration: 1", "408/559", error(3, 2, L, 1)),
        (IMPOSSIBLE, "forward: #, t: 1, state: A", "0.5", error(3, 2) / 2),
        (UNOBSERVED, "n_step_transition: #, steps: 2, state: A, to: A", "0.7", error(2, 2)),
        (UNOBSERVED, "state_distribution: #, t: 3, state: A", "0.575", error(3, 2)),
    ],
)
def test_noise_follows_the_size_of_the_problem(model, claim, true, slack):
    def verdict(share):
        units = round((Fraction(true) + Fraction(share) * slack) * 10**24)
        return verdicts_of("{" + claim.replace("#", f"{units}e-24") + "}", model=model)

    assert (verdict("0.995"), verdict("1.005")) == (["noise"], ["wrong"])


@pytest.mark.parametrize(
    ("table", "held"),
    [
        # Steps are parted by `|`, and `=` marks a value that is exact.
        ("0.12 0.3456 0.7891", [4, 4, 4]),
        ("0.123 0.3456 0.7891", [3, 4, 4]),
        ("0.1 0.34 0.78", [2, 2, 2]),
        ("0.12 0.345 0.789", [2, 3, 3]),
        ("0.12 0.00034 0.00078", [2, 5, 5]),
        ("0.1 0.00034 0.00078", [2, 5, 5]),
        ("0.0001 0.34 0.78", [4, 2, 2]),
        ("0.12 0.34 | 0.5678 0.6789 0.7891", [2, 2, 4, 4, 4]),
        ("0.12 | 0.5678 0.6789", [4, 4, 4]),
        ("0.1 0.3 | 0.5678 0.6789 0.7891", [4, 4, 4, 4, 4]),
        ("0.1 0.2 0.3 0.456", [1, 1, 1, 3]),
        ("0.1 =0.2 =0.3 0.456", [3, 1, 1, 3]),
        ("0.1 =0.234 =0.345", [3, 3, 3]),
        ("0.12 =0.23 =0.34 0.4567", [2, 2, 2, 4]),
        ("0.001 =0.00234", [5, 5]),
        ("0 0 0.1 0.234", [1, 1, 3, 3]),
        ("0 0.0034 0.0078", [4, 4, 4]),
        ("0.000 0.0 0.12", [3, 2, 2]),
        ("1/3 1/3 0.1 0.234", [None, None, 3, 3]),
        ("0", [None]), ("1", [2]), ("2", [0]), ("0.0", [None]), ("0.0 0.000", [None, None]),
    ],
)  # fmt: skip
def test_places_held(table, held):
    entries = [
        digits.Entry(parse_number(text.lstrip("=")), step, text[0] == "=")
        for step, row in enumerate(table.split("|"))
        for text in row.split()
    ]
    assert digits.held_places(entries, "linear", False) == held


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("filtered: [1, 0]", "rounded"),
        ("forward: [1, 0], normalized: true", "rounded"),
        ("forward: [0.60, 0]", "rounded"),
        ("filtered: [?, 0]", "wrong"),
        ("filtered: [?, 0.000]", "wrong"),
    ],
)
def test_a_zero_stands_for_a_positive_value_only_beside_digits(claim, verdict):
    model = MODEL.replace("[0.5, 0.5]", "[0.999, 0.001]")
    assert verdicts_of(f"{{{claim}, t: 1}}", model=model)[-1] == verdict


def test_a_bare_0_is_an_ordinary_logarithm():
    model = "layers: [[s]]\ninitial: [0.7]\n"
    assert verdicts_of("{likelihood: 0, scale: ln}", model=model) == ["rounded"]


def test_a_note_says_when_the_neighbours_decided():
    def note(printed):
        return results_of(f"{{forward: [{printed}, 0.10400], t: 2}}")[0].note

    assert note("0.1") == "held to 5 decimal places, with trailing zeros dropped"
    assert note("0.2") is None
    assert results_of("{forward: 0.0, t: 3, state: B}")[0].note.startswith("a zero stands for")


def test_short_exact_neighbours_do_not_excuse_a_short_number():
    assert verdicts_of("forward: [[0.3, 0.1], [0.1, 0.104], [?, ?]]")[2] == "wrong"


def test_a_fraction_that_cannot_be_settled_is_not_accused():
    assert digits.agreement(never_settled("0.5"), reading("1/2")) == "rounded"
