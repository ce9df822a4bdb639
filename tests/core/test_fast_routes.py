"""Every fast route equals the generic recurrence on Fractions, and enumeration where it can go."""

import random
from decimal import Context, Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exacthmm import HMM, TooLargeError, Trellis, ZeroEvidenceError
from exacthmm.core.engine import best_paths, recurrence
from exacthmm.core.engine.arithmetic import INTEGERS
from exacthmm.core.engine.semirings import MAX_PRODUCT, SUM_PRODUCT
from exacthmm.core.numbers import rationals
from tests.benchmarks.engine import case
from tests.strategies import bare_trellises, log_trellises, models, trellises

WIDE = Context(prec=60, Emin=-(10**9), Emax=10**9)


def rounded(value, digits):
    return Context(prec=digits, Emin=-(10**9)).divide(value.numerator, value.denominator)


@st.composite
def long_runs(draw):
    model, rng = draw(models()), draw(st.randoms(use_true_random=True))
    length = draw(st.sampled_from([25, 26, 49, 130, 301]))
    seen = [rng.choice([*model.symbols, *model.symbols, None]) for _ in range(length)]
    return model.observe(seen)


def assert_sums_agree(run):
    forward = [column for _, column in recurrence.sweep(SUM_PRODUCT, run.chain)]
    backward = [
        list(arriving) for arriving, _ in recurrence.sweep(SUM_PRODUCT, run.chain.reversed())
    ][::-1]
    likelihood, t = Fraction(recurrence.total(SUM_PRODUCT, run.chain)), len(run) * 2 // 3
    assert run.likelihood() == likelihood
    assert run.likelihood(digits=17) == rounded(likelihood, 17)
    assert (run.forward(), run.backward()) == (forward, backward)
    assert (run.forward(t), run.backward(t)) == (forward[t - 1], backward[t - 1])
    if likelihood:
        assert run.likelihood(scale="ln") == Context(prec=17).plus(WIDE.ln(rounded(likelihood, 60)))
        pairs = zip(forward, backward, strict=True)
        smoothed = [[a * b / likelihood for a, b in zip(*pair, strict=True)] for pair in pairs]
        assert run.smoothed(t) == smoothed[t - 1]
        for digits in (1, 17):
            assert run.smoothed(digits=digits) == [
                [rounded(x, digits) for x in row] for row in smoothed
            ]
        assert run.posterior_path() == run.named([row.index(max(row)) for row in smoothed])


def assert_optima_agree(run):
    chain = run.lifted(run.arithmetic)
    plain, pruned = (
        best_paths.all_survivors(run.arithmetic, chain),
        best_paths.pruned_optima(run.arithmetic, chain),
    )
    best = recurrence.total(MAX_PRODUCT, run.chain)
    assert run.best_path_probability() == best
    assert bool(plain.ends) == bool(pruned.ends) == bool(best)
    if best:
        assert list(pruned.first()) == list(plain.first())
        assert pruned.count() == plain.count()
        assert run.path_probability(run.named(pruned.first())) == best


@given(long_runs())
def test_long_runs(run):
    assert_sums_agree(run)
    assert_optima_agree(run)


@pytest.mark.parametrize(
    ("shape", "k", "m", "length"),
    [
        ("random", 2, 3, 500), ("random", 9, 2, 90), ("random", 17, 2, 60), ("random", 3, 200, 120),
        ("floats", 3, 3, 90), ("sticky", 3, 2, 400), ("left-to-right", 6, 3, 300),
        ("identity", 3, 2, 300), ("uniform", 3, 2, 200), ("sparse", 60, 2, 50),
    ],
)  # fmt: skip
def test_shapes(shape, k, m, length):
    run = case(7, length, k, m, shape).run()
    assert_sums_agree(run)
    assert_optima_agree(run)


def test_a_wide_chain_that_never_forgets_runs_in_one_lane():
    assert_optima_agree(case(7, 120, 64, 2, "identity").run())


def test_layers_and_matrices_that_change_at_every_step():
    rng = random.Random(3)
    sizes = [rng.randint(1, 5) for _ in range(150)]
    edges = [
        [[rng.randint(0 if i else 1, 3) for _ in range(b)] for i in range(a)]
        for a, b in zip(sizes, sizes[1:], strict=False)  # noqa: RUF007
    ]
    run = Trellis([range(size) for size in sizes], edges=edges)
    assert_sums_agree(run)
    assert_optima_agree(run)


HAIR = Fraction(1, 10**40)
near_ties = st.sampled_from([0, 1, 1 + HAIR, 1 - HAIR, 2, 2 + HAIR, Fraction(1, 2)])


@given(
    (trellises | log_trellises() | bare_trellises(near_ties, max_length=6)).filter(
        lambda t: len(t) > 1
    )
)
def test_pruning_keeps_exactly_the_best_paths(trellis):
    found, brute = (
        best_paths.pruned_optima(trellis.arithmetic, trellis.lifted(trellis.arithmetic)),
        trellis.enumerate(),
    )
    expected = brute.best_paths() if brute.likelihood() else []
    assert [trellis.named(path) for path in found] == expected


@pytest.mark.parametrize("winner", [0, 1])
def test_a_lead_that_doubles_cannot_see_decides_a_long_path(winner):
    start = [1 + HAIR * (state == winner) for state in (0, 1)]
    model = HMM(start, [[1, 0], [0, 1]], [["0.3", "0.7"], ["0.7", "0.3"]], stochastic=False)
    run = model.observe([0] * 1500 + [1] * 1500)
    assert run.best_path() == (winner,) * 3000
    assert run.best_path_count() == 1
    assert run.posterior_path() == (winner,) * 3000


def test_ties_are_counted_without_listing_them():
    run = HMM.uniform([0, 1], [0]).observe([0] * 1000)
    assert run.best_path_count() == 2**1000
    lazily = run.best_paths()
    assert [next(lazily) for _ in range(2)] == [(0,) * 1000, (1,) + (0,) * 999]


def test_far_cells_and_the_exact_total_of_a_long_run():
    run = case(5, 12_000, 2, 2).run()
    chain = run.lifted(INTEGERS)
    denominator = rationals.power_product(chain.denominators().items())
    assert run.likelihood() == rationals.fraction(recurrence.total(SUM_PRODUCT, chain), denominator)
    prefix = chain.prefix(1500)
    scale = int(rationals.power_product(prefix.denominators().items()))
    assert run.viterbi(1500) == [
        Fraction(v, scale) for v in recurrence.last_column(MAX_PRODUCT, prefix)
    ]


@given(st.integers(0, 10**6), st.integers(0, 5000), st.integers(0, 5000), st.integers(3000, 5000))
def test_reducing_over_powers_gives_lowest_terms(odd, twos, fives, count):
    numerator = odd * 2**twos * 5**fives
    ours, plain = (
        rationals.fraction_over_powers(numerator, {10: count, 6: 7}),
        Fraction(numerator, 10**count * 6**7),
    )
    assert (ours.numerator, ours.denominator) == (plain.numerator, plain.denominator)
    assert type(ours.numerator) is int


def test_many_sequences_are_never_joined():
    example = case(2, 400, 3, 2)
    model, seen = HMM(*example[:3], final=[1, 2, 3]), example.observations
    sequences = [seen[i : i + 1 + i % 7] for i in range(0, 400, 8)]
    product = Fraction(1)
    for sequence in sequences:
        product *= model.observe(sequence).enumerate().likelihood()
    assert model.observe_all(sequences).likelihood() == product
    assert model.observe_all(sequences).likelihood(digits=20) == rounded(product, 20)


def test_certification_ends_on_a_boundary_and_at_0_and_1():
    run = HMM.uniform(range(8), [0]).observe([0] * 3000, known={1500: 0})
    table = run.smoothed(digits=2)
    assert table[0] == table[-1] == [Decimal("0.12")] * 8  # 0.125, to the even neighbour
    assert run.smoothed(1500, scale="ln") == [0] + [Decimal("-Infinity")] * 7
    assert HMM.uniform(range(3), [0]).observe([0] * 3000).likelihood(scale="ln") == 0


def test_an_exact_table_that_cannot_fit_is_refused_with_the_cure():
    with pytest.raises(TooLargeError, match="digits="):
        case(1, 100_000).run().smoothed()


def test_zero_evidence_far_into_a_sequence():
    run = HMM([0.5, 0.5], [[0.5, 0.5]] * 2, [[1, 0]] * 2).observe([0] * 4000 + [1, 0])
    assert run.likelihood() == 0
    assert run.likelihood(scale="ln") == Decimal("-Infinity")
    for ask in (run.best_path, lambda: run.smoothed(digits=5)):
        with pytest.raises(ZeroEvidenceError, match="step 4001"):
            ask()


def test_long_sequences_in_logarithms():
    run = HMM([-0.7] * 2, [[-0.7] * 2] * 2, scale="ln").observe([0, 1] * 700)
    assert run.best_path_probability(scale="ln") == run.likelihood(scale="ln") == -980
    assert run.best_path_probability() == run.likelihood()


def test_a_far_viterbi_cell_that_no_path_reaches():
    run = HMM([1, 0], [[1, 0], [0, 1]], [[0.5, 0.5]] * 2).observe([0] * 1100)
    assert run.viterbi(1100) == [Fraction(1, 2**1100), 0]


@pytest.mark.parametrize("shape", ["random", "floats", "sticky"])
def test_the_size_that_limits_go_by_is_near_the_true_size(shape):
    run = case(3, 200, 3, 2, shape).run()
    bits = run.likelihood().denominator.bit_length()
    assert bits <= run.exact_bits <= 2 * bits
