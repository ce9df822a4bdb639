"""Rounded and lazy answers are those of enumeration, rounded by the decimal module."""

from decimal import Context, Decimal
from fractions import Fraction

import pytest
from flint import arb, ctx

from exacthmm import HMM, TooLargeError, Trellis, ZeroEvidenceError
from exacthmm.core.engine import computation, scaled_tables, sums
from exacthmm.core.engine.arithmetic import INTEGERS
from exacthmm.core.numbers.reals import Enclosed, ball_of, compare
from exacthmm.core.numbers.rounding import Rounding
from tests.enclosures import Scripted

UNEVEN = Trellis(
    ["a b", "c d e", "f g", "h i j"],
    ["1/3", "2/5"],
    [
        [["1/2", 0, "1/7"], ["2/3", 0, 3]],
        [["1/5", "3/4"], [1, 2], [0, "5/6"]],
        [["1/11", 2, 0], ["3/2", "1/4", "1/9"]],
    ],
    ["1/2", "3/7", 2],
    evidence=[["1/2", "1/3"], ["1/5", 1, "2/5"], ["3/7", "1/7"], [1, "1/13", "1/2"]],
)
BRUTE = UNEVEN.enumerate()
TABLES = ["forward", "backward", "filtered", "smoothed", "pairwise", "viterbi", "edge_weight"]


def each(convert, nested):
    return [each(convert, part) for part in nested] if isinstance(nested, list) else convert(nested)


def to_digits(digits, nested):
    return each(lambda x: Context(digits).divide(x.numerator, x.denominator), nested)


def shares(row):
    return [value / sum(row) for value in row]


def times(left, right):
    return [a * b for a, b in zip(left, right, strict=True)]


@pytest.mark.parametrize("name", [*TABLES, "likelihood", "best_path_posterior"])
def test_every_form_of_a_quantity(name, monkeypatch):
    ask, exact = getattr(UNEVEN, name), getattr(BRUTE, name)()
    assert ask() == ask(lazy=True) == ask(digits=None) == exact
    assert ask(digits=7) == to_digits(7, exact)
    assert each(Fraction, ask(places=3)) == each(lambda x: round(x, 3), exact)
    monkeypatch.setattr(INTEGERS, "cheap_bits", 0)
    assert each(lambda value: value.exact(), ask(lazy=True)) == exact
    assert each(Rounding(50), ask(lazy=True)) == to_digits(50, exact)
    assert ask(lazy=False) == exact


@pytest.mark.parametrize(
    "name", ["path_probability", "path_posterior", "path_prior", "observations_given_path"]
)
def test_digits_of_a_path(name):
    assert getattr(UNEVEN, name)("begi", digits=7) == to_digits(7, getattr(BRUTE, name)("begi"))


def test_digits_of_one_cell_and_of_top_paths():
    assert UNEVEN.pairwise(2, "c", "g", digits=4) == to_digits(4, BRUTE.pairwise()[1][0][1])
    assert UNEVEN.edge_weight(4, "g", digits=4) == to_digits(4, BRUTE.edge_weight()[2][1])
    assert UNEVEN.edge_table(sums.pairwise, 2, digits=4) == to_digits(4, BRUTE.pairwise()[1])
    assert UNEVEN.likelihood(2, digits=4) == to_digits(4, BRUTE.likelihood(2))
    assert UNEVEN.top_paths(2, digits=4) == [(z, to_digits(4, p)) for z, p in BRUTE.top_paths(2)]


def scaled_by_definition():
    forward, backward, edges = BRUTE.forward(), BRUTE.backward(), BRUTE.edge_weight()
    past = [1, *map(sum, forward[:-1])]
    updated = [[x / p for x in row] for row, p in zip(forward, past, strict=True)]
    printed = [*map(shares, backward[:-1]), backward[-1]]
    stepped = [[sum(times(row, printed[t + 1])) for row in edges[t]] for t in range(3)]
    return {
        sums.unnormalized_filtered: updated,
        sums.predicted: [
            [x / e for x, e in zip(*rows, strict=True)]
            for rows in zip(updated, BRUTE.evidence, strict=True)
        ],
        scaled_tables.unnormalized_backward: [*stepped, backward[-1]],
        scaled_tables.unnormalized_smoothed: list(map(times, BRUTE.filtered(), printed)),
        scaled_tables.viterbi_messages: each(lambda x: x / past[1], BRUTE.viterbi()),
    }


@pytest.mark.parametrize(("formula", "expected"), scaled_by_definition().items())
def test_tables_that_normalise_as_they_go(formula, expected):
    assert UNEVEN.table(formula) == expected
    assert [UNEVEN.table(formula, t) for t in (1, 2, 3, 4)] == expected
    assert UNEVEN.table(formula, digits=9) == to_digits(9, expected)


def test_rows_that_are_normalised_or_summed():
    for name in ("forward", "backward", "viterbi"):
        expected = list(map(shares, getattr(BRUTE, name)()))
        assert getattr(UNEVEN, name)(normalized=True) == expected
    prefixes = [BRUTE.likelihood(t) for t in (1, 2, 3, 4)]
    factors = [now / before for now, before in zip(prefixes, [1, *prefixes[:-1]], strict=True)]
    assert (UNEVEN.prefix_likelihood(), UNEVEN.scale_factor()) == (prefixes, factors)
    assert UNEVEN.scale_factor(digits=3) == to_digits(3, factors)
    assert UNEVEN.predicted(1, "a", digits=3) == Decimal("0.333")
    assert UNEVEN.filtered_modes() == [("a",), ("e",), ("g",), ("h",)]


def test_dividing_by_an_impossible_past_is_zero_evidence():
    run = HMM([1], [[1]], [[1, 0]]).observe([1, 0])
    for ask in (run.predicted, lambda: run.table(scaled_tables.viterbi_messages)):
        with pytest.raises(ZeroEvidenceError, match="step 1"):
            ask()


def test_a_misspelt_form_is_refused():
    with pytest.raises(TypeError, match="'digit'"):
        UNEVEN.likelihood(digit=3)


@pytest.mark.parametrize(
    ("value", "form", "text"),
    [
        (0, {"digits": 3}, "0"), (0, {"places": 2}, "0.00"), (1, {"scale": "ln"}, "0"),
        (1, {"scale": "ln", "places": 2}, "0.00"), (1, {"scale": "ln", "places": 0}, "0"),
        (0, {"scale": "ln", "places": 2}, "-Infinity"), (1250, {"places": -2}, "1.2E+3"),
        ("0.9996", {"digits": 3}, "1.00"), ("0.9994", {"digits": 3}, "0.999"),
        ("9.996e-20", {"digits": 3}, "1.00E-19"), ("1.0004e-20", {"digits": 3}, "1.00E-20"),
        ("9.994e-400", {"digits": 3}, "9.99E-400"), ("9.996e400", {"digits": 3}, "1.00E+401"),
        ("9.9999999e-318", {"digits": 8}, "9.9999999E-318"),  # its double is above 1e-317
        ("9.9999999e-318", {"digits": 9}, "9.99999990E-318"),
        ("2e-20", {"digits": 2}, "2.0E-20"),
        ("1e-1000", {"digits": 2, "scale": "log10"}, "-1.0E+3"),
        ("1/32", {"places": 1, "scale": "log2"}, "-5.0"),
        (2**25, {"digits": 1, "scale": "log2"}, "2E+1"),
        (2**35, {"digits": 1, "scale": "log2"}, "4E+1"),
    ],
)  # fmt: skip
def test_how_an_edge_case_is_written(value, form, text):
    assert str(Trellis([["s"]], [value]).likelihood(**form)) == text
    assert str(Rounding(**form)(Fraction(value))) == text


@pytest.mark.parametrize("digits", [37, 38, 39])
def test_about_as_many_digits_as_the_first_ball_holds(digits):
    values = [Fraction(n, 66) for n in range(1, 132)]
    assert list(map(Rounding(digits), values)) == to_digits(digits, values)


def test_halves_next_to_zero():
    halves = [Fraction(n, 2) for n in (-3, -1, 1, 3)]
    assert list(map(Rounding(places=0), halves)) == [-2, 0, 0, 2]
    assert list(map(Rounding(places=0, half_up=True), halves)) == [-2, -1, 1, 2]


def out_of_reach():
    raise TooLargeError("too large")


def blurred(value, lost_bits, exact=out_of_reach):
    """A value whose balls are off centre, and much wider than the precision asked for."""

    def ball(precision):
        with ctx.workprec(precision):
            radius = arb(2) ** (lost_bits - precision)
            return ball_of(value) + radius * arb(0.9, 1)

    return Scripted(ball, exact)


@pytest.mark.parametrize("lost_bits", [0, 110, 115, 117, 118, 119, 120, 125, 128, 200])
def test_wide_balls_are_tightened_until_they_decide(lost_bits):
    for value in (Fraction(1, 3), Fraction("0.12349"), Fraction("0.99949"), Fraction("7e-60")):
        assert Rounding(3)(blurred(value, lost_bits)) == to_digits(3, value)
        assert Fraction(Rounding(places=3)(blurred(value, lost_bits))) == round(value, 3)


def test_only_the_exact_value_decides_a_tie():
    eighth = Fraction(1, 8)
    assert compare(blurred(eighth, 0, lambda: eighth), eighth) == 0
    assert compare(blurred(eighth, 0, lambda: eighth), Fraction(-3), "log2") == 0
    assert compare(blurred(eighth + Fraction(1, 10**500), 0), eighth) == 1
    assert compare(Fraction(0), Fraction(-(10**9)), "ln") == -1
    with pytest.raises(TooLargeError, match="one digit more or fewer"):
        Rounding(2)(blurred(eighth, 0))


def test_a_ball_that_touches_the_bound_decides_nothing():
    touching = Scripted(lambda _: arb(0, 1).nonnegative_part(), lambda: Fraction(1, 2))
    assert compare(touching, Fraction(0)) == 1
    touching = Scripted(lambda _: -arb(0, 1).nonnegative_part(), lambda: Fraction(-1, 2))
    assert compare(touching, Fraction(0)) == -1


@pytest.mark.parametrize("exponent", [1 - 10**17, -(10**7), 10**7])
def test_exponents_beyond_the_usual_range_of_decimals(exponent):
    value = Scripted(lambda _: arb(10) ** exponent * 2 / 3, out_of_reach)
    assert Rounding(3)(value) == Decimal(f"0.667e{exponent}")


def test_a_value_too_small_for_any_decimal_is_0_to_10_to_the_17_places():
    value = Scripted(lambda _: arb(10) ** -(10**17 + 9), out_of_reach)
    assert Rounding(3)(value).as_tuple() == (0, (0,), -(10**17))


def test_the_larger_of_two_overlapping_balls_is_not_guessed():
    trellis = Trellis(["a b", "c"], [1, 1 + Fraction(1, 10**60)], [[[1], [1]]])
    assert trellis.viterbi(2, "c", scale="ln", digits=2) == Decimal("1.0e-60")


def test_a_prefix_may_end_anywhere():
    assert UNEVEN.with_chain(UNEVEN.chain.prefix(2)).likelihood() == BRUTE.likelihood(2)


def test_a_lazy_table_reports_zero_evidence_at_once(monkeypatch):
    monkeypatch.setattr(INTEGERS, "cheap_bits", 0)
    with pytest.raises(ZeroEvidenceError):
        Trellis(["a b"], [0, 0]).smoothed(lazy=True)


def test_close_calls_are_settled_exactly_row_after_row():
    hair = Fraction(1, 3 * 10**60)
    table = [[Fraction(1), 1 + hair * (step % 3 - 1)] for step in range(12)]

    def formula(arithmetic, steps):
        rows = [table[step] for step in steps]
        return rows if arithmetic is INTEGERS else [[arb(1), arb(1, 1e-30)] for _ in rows]

    costly = computation.Computation(formula, range(3, 12), INTEGERS, lambda: 2**24, 0)
    assert costly.maximisers() == [(0,), (0, 1), (1,)] * 3


def test_lazy_answers_are_enclosed_where_exact_ones_are_long():
    run = HMM(["1/3", "2/3"], [[0.8, 0.2], [0.3, 0.7]], [[0.6, 0.4], [0.2, 0.8]]).observe([0] * 999)
    assert isinstance(run.smoothed(lazy=True)[0][0], Enclosed)
    assert isinstance(run.reestimated_initial(5, lazy=True)[0], Enclosed)
    assert isinstance(run.likelihood(lazy=True), Fraction)
