from fractions import Fraction as F
from itertools import islice, pairwise
from random import Random

import pytest
import sympy
from hypothesis import assume, given
from hypothesis import strategies as st

from exacthmm import HMM, InputError, Trellis, best_path_intervals
from exacthmm.core.parametric.intervals import LISTED_PATHS
from tests.strategies import rows

p, q = sympy.symbols("p q")
HALF = sympy.Rational(1, 2)
WEIGHTS = [0, 1, HALF, HALF**2, p, 1 - p, p**2, 2 * p, p * (1 - p), (2 * p - 1) ** 2, 1 / (2 - p)]


def at(value, weights):
    if isinstance(weights, list):
        return [at(value, each) for each in weights]
    return sympy.sympify(weights).xreplace({p: sympy.sympify(value)})


def inside(interval):
    """Fractions in an interval: near both of its ends, and in its middle."""
    low, high = interval.low, interval.high
    if low == high:
        return [low] if isinstance(low, F) else []
    low, high = (end if isinstance(end, F) else F(str(end.evalf(40))) for end in (low, high))
    return [low + (high - low) * share for share in (F(1, 10**9), F(3, 7), 1 - F(1, 10**9))]


def contest(*weights, **limits):
    """One step, so that each weight is a path: a, b, c..."""
    found = best_path_intervals(Trellis([list("abcd"[: len(weights)])], weights), **limits)
    return [str(interval) for interval in found]


def sticky(stay, states=2):
    leave = (1 - stay) / (states - 1)
    return HMM(
        [F(1, states)] * states,
        [[stay if i == j else leave for j in range(states)] for i in range(states)],
        [["0.6", "0.4"], ["0.2", "0.8"], ["0.9", "0.1"]][:states],
    )


@st.composite
def parts(draw):
    sizes = draw(st.lists(st.integers(1, 3), min_size=1, max_size=4))
    entries = st.sampled_from(WEIGHTS)
    edges = [draw(rows(a, rows(b, entries))) for a, b in pairwise(sizes)]
    layers = [range(size) for size in sizes]
    return layers, [draw(rows(sizes[0], entries)), edges, draw(rows(sizes[-1], entries))]


@given(parts())
def test_intervals_agree_with_enumeration(drawn):
    layers, weights = drawn
    assume("p" in str(weights))
    found = best_path_intervals(Trellis(layers, *weights), 0, 1)

    # Points and open intervals alternate from 0 to 1, and something changes at each inner point.
    assert (found[0].low, found[-1].high) == (0, 1)
    assert all(a.high == b.low for a, b in pairwise(found))
    assert [each.low == each.high for each in found] == [True, False] * (len(found) // 2) + [True]
    best = [list(each.all_paths()) for each in found]
    assert not any(best[i - 1] == best[i] == best[i + 1] for i in range(2, len(found) - 1, 2))

    grid = [F(n, 8) for n in range(9)]
    for interval, paths in zip(found, best, strict=True):
        assert (interval.paths, interval.count) == (tuple(paths[:LISTED_PATHS]), len(paths))
        for value in inside(interval) + [x for x in grid if interval.low < x < interval.high]:
            numeric = Trellis(layers, *at(value, weights)).enumerate()
            assert paths == (numeric.best_paths() if numeric.likelihood() else [])


@pytest.mark.parametrize(("states", "length"), [(2, 60), (3, 40)])
def test_long_sequences_agree_with_numeric_decoding(states, length):
    observations = Random(length).choices([0, 1], k=length)
    found = best_path_intervals(sticky(p, states).observe(observations))
    assert len(found) > 10
    for interval in found:
        for value in inside(interval):
            run = sticky(value, states).observe(observations)
            assert interval.paths == tuple(islice(run.best_paths(), LISTED_PATHS))
            assert interval.count == run.best_path_count()


def test_ties_at_irrational_breakpoints_agree_with_sympy():
    run = sticky(p).observe([0, 1, 0, 1, 1, 0, 0])
    weights = run.enumerate().paths()
    points = [i for i in best_path_intervals(run) if i.low == i.high and not isinstance(i.low, F)]
    assert points
    for point in points:
        best = max(weights.values(), key=lambda weight: weight.subs(p, point.low.evalf(50)))
        minimal = sympy.minimal_polynomial(point.low, p)
        tied = {path for path, w in weights.items() if sympy.rem(w - best, minimal, p) == 0}
        assert set(point.paths) == tied
        assert len(tied) > 1


def test_a_rational_breakpoint():
    assert contest(p, 1 - p) == [
        "p = 0: b", "0 < p < 1/2: b", "p = 1/2: a, b", "1/2 < p < 1: a", "p = 1: a"
    ]  # fmt: skip


def test_algebraic_breakpoints_are_exact():
    assert contest(p**2, 1 - p, low=0)[2] == "p = -1/2 + sqrt(5)/2: a, b"
    point = best_path_intervals(Trellis([["a", "b"]], [p**3, 1 - p]))[2]
    assert point.low == point.high == sympy.CRootOf(p**3 + p - 1, 0)
    assert str(point) == "p = root(p**3 + p - 1, near 0.68232780): a, b"


def test_a_path_that_is_best_at_one_point_only():
    assert contest(HALF**2, p * (1 - p))[1:4] == [
        "0 < p < 1/2: a",
        "p = 1/2: a, b",
        "1/2 < p < 1: a",
    ]
    assert contest(p, HALF, 1 - p)[2] == "p = 1/2: a, b, c"
    assert contest(4 * p**2, p**4 + 4, low=0, high=2)[2] == "p = sqrt(2): a, b"


def test_a_crossing_below_the_best_path_is_no_breakpoint():
    assert contest(p, 1 - p, 2) == ["p = 0: c", "0 < p < 1: c", "p = 1: c"]


def test_breakpoints_closer_than_any_first_precision():
    gap = sympy.Rational(1, 10**80)
    found = contest(2, p**2, 2 * p**2 - 2 - gap, high=2, low=0)
    assert [line.split(": ")[1] for line in found] == ["a", "a", "a, b", "b", "b, c", "c", "c"]


def test_zero_evidence():
    assert contest(p * (2 * p - 1) ** 2, 0, high=1) == [
        "p = 0: zero evidence",
        "0 < p < 1/2: a",
        "p = 1/2: zero evidence",
        "1/2 < p < 1: a",
        "p = 1: a",
    ]
    never = HMM([p, 1 - p], [[1, 0], [0, 1]], [[1, 0], [1, 0]]).observe([1])
    assert [(i.paths, i.count) for i in best_path_intervals(never)] == [((), 0)] * 3


def test_the_default_range_is_where_every_weight_is_non_negative():
    assert contest(p**2 + 1) == ["every p: a"]
    assert contest(p**2 - 1) == [
        "p < -1: a", "p = -1: zero evidence", "p = 1: zero evidence", "1 < p: a"
    ]  # fmt: skip
    assert contest(p, -p, 1) == ["p = 0: c"]
    assert contest(1 / p**2) == ["p < 0: a", "0 < p: a"]
    assert contest(p / (1 - p), 1)[-2:] == ["p = 1/2: a, b", "1/2 < p < 1: a"]
    assert best_path_intervals(Trellis([["a"]], [p]))[-1].high == sympy.oo


def test_weights_that_the_observations_never_use_still_bound_the_range():
    hmm = HMM([1], [[1]], [[p, p, 1 - 2 * p]])
    assert best_path_intervals(hmm.observe([0]))[-1].condition == "p = 1/2"


def test_low_and_high_narrow_the_range():
    assert contest(p, 1 - p, low="1/2", high=0.7) == [
        "p = 1/2: a, b", "1/2 < p < 7/10: a", "p = 7/10: a"
    ]  # fmt: skip
    assert contest(p, 1 - p, low=1, high=1) == ["p = 1: a"]
    assert contest(p, 1 - p, low=-5, high=sympy.oo) == contest(p, 1 - p)


def test_exponentially_many_ties_are_counted_and_not_listed():
    chain = HMM([HALF, HALF], [[p, 1 - p], [1 - p, p]])
    tie = best_path_intervals(chain.observe([None] * 80))[2]
    assert (tie.condition, tie.count, len(tie.paths)) == ("p = 1/2", 2**80, LISTED_PATHS)
    assert len(set(islice(tie.all_paths(), 100))) == 100
    assert str(tie).endswith(f" and {2**80 - LISTED_PATHS:,} more")


@pytest.mark.parametrize(
    ("weights", "limits", "message"),
    [
        ((p, q), {}, r"2 parameters \(p, q\); substitute"),
        ((1, 2), {}, "no free parameter"),
        ((p - 1, -p), {}, "no value of p"),
        ((p, 1), {"low": 2, "high": 1}, "no value of p"),
        ((p, 1), {"low": q}, "give a fraction"),
    ],
)
def test_refusals(weights, limits, message):
    with pytest.raises(InputError, match=message):
        contest(*weights, **limits)
