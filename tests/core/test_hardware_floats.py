"""Arrays that stay arrays, and bounds from hardware floats, against exact arithmetic."""

import math
import pickle
from contextlib import suppress
from fractions import Fraction as F

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from exacthmm import CTC, HMM, InputError, ZeroEvidenceError
from exacthmm.core.engine.fast import elementary, hardware
from exacthmm.core.numbers import hardware_floats
from exacthmm.core.numbers.decimals import Decimals
from exacthmm.core.numbers.floats import as_typed
from exacthmm.core.numbers.hardware_floats import OutOfReachError
from exacthmm.core.numbers.precision import working_precision
from exacthmm.oracle.cases import fixed_cases

WEIGHTS = st.sampled_from([0, 1e-300, 1e-160, 1e-40, 1e-3, 0.5, 0.5 + 2**-52, 1 / 3, 1, 7, 1e200])
BITS = [53, 64] if np.finfo(np.longdouble).nmant == 63 else [53]
LEDGER = HMM([0.5, 0.5], [[0.8, 0.2], [0.3, 0.7]], [[0.6, 0.4], [0.2, 0.8]])


def trained(seed, k=11, m=12, length=150, sparse=False, dtype=float):
    rng = np.random.default_rng(seed)
    rows = [rng.dirichlet([1] * size, count) for count, size in ((1, k), (k, k), (k, m))]
    if sparse:
        rows = [np.where(row > np.median(row) / 2, row, 0) for row in rows]
        rows = [row / row.sum(axis=1, keepdims=True) for row in rows]
    return (
        rows[0][0].astype(dtype),
        *(r.astype(dtype) for r in rows[1:]),
        rng.integers(0, m, length),
    )


def both(*arrays, **options):
    """The same run from arrays, and from lists, whose floats are converted at once."""
    lists = [[list(row) for row in a] if a.ndim > 1 else list(a) for a in arrays]
    return (HMM(*each[:3], **options).observe(each[3]) for each in (arrays, lists))


def encloses(bounds, exact):
    lower, upper = (np.ravel(each).tolist() for each in bounds)
    values = np.ravel(np.array(exact, object))
    return all(a <= value <= b for a, value, b in zip(lower, values, upper, strict=True))


def ends_of(ball):
    ends = (end.man_exp() for end in (ball.lower(), ball.upper()))
    return [int(mantissa) * F(2) ** int(exponent) for mantissa, exponent in ends]


def vouches_rightly(run):
    """How many of three answers doubles gave. None may miss the exact value."""
    given = 0
    for bits in BITS:
        with suppress(OutOfReachError), working_precision(96):
            ball, exact = hardware.likelihood([run.chain], bits), run.likelihood()
            lower, upper = ends_of(ball)
            assert lower <= exact <= upper < lower * (1 + F(2) ** (24 - bits))
            given += bits == 53
    for table in (run.filtered, run.smoothed):
        with suppress(OutOfReachError):
            bounds = hardware.posteriors(run.chain, table == run.smoothed)
            for t in {1, len(run) // 2 + 1, len(run)}:
                assert encloses([each[t - 1] for each in bounds], table(t))
            given += 1
    return given


@given(st.data(), st.integers(1, 3), st.sampled_from([1, 2, 5, 90, 403]))
def test_bounds_enclose_the_exact_values_or_are_withheld(data, k, length):
    def rows(count, size):
        return [[data.draw(WEIGHTS) for _ in range(size)] for _ in range(count)]

    model = HMM(rows(1, k)[0], rows(k, k), rows(k, 2), final=rows(1, k)[0], stochastic=False)
    run = model.observe(data.draw(st.lists(st.integers(0, 1), min_size=length, max_size=length)))
    vouches_rightly(run)
    assert encloses(run.likelihood(bounds=True), run.likelihood())
    with suppress(ZeroEvidenceError):
        assert encloses(run.smoothed(1, bounds=True), run.smoothed(1))


def test_underflow_is_detected_on_the_cases_that_provoke_it():
    given = {case.id: vouches_rightly(case.problem().run()) for case in fixed_cases(["range"])}
    assert given["range/slow-comeback"] == given["range/comeback-1e-200"] == 0
    assert given["range/comeback-1e-15"] == 3


@pytest.mark.parametrize("length", [1, 40, 81, 500])
@pytest.mark.parametrize("sparse", [False, True])
def test_doubles_vouch_for_trained_models(length, sparse):
    run, _ = both(*trained(length, length=length, sparse=sparse))
    assert vouches_rightly(run) == 3


@pytest.mark.parametrize("length", range(2_000, 2_007))
@pytest.mark.parametrize("stay", [0, 5, 60])
def test_steps_are_taken_in_words_whatever_is_left_over(length, stay):
    initial, transition, emission, observations = trained(length, 3, 2, length)
    transition = (transition + stay * np.eye(3)) / (1 + stay)
    run = HMM(initial, transition, emission, final=[1, 0.5, 0], stochastic=False).observe(
        observations
    )
    assert vouches_rightly(run) >= (3 if stay < 60 else 2)


@pytest.mark.parametrize("bits", BITS)
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_floats_are_read_as_their_decimals_on_every_rung(bits, dtype):
    weights = np.random.default_rng(bits).random(300).astype(dtype) ** 9
    read = hardware_floats.of_array(weights, hardware_floats.kind_with(bits))
    for number, near in zip(weights, read, strict=True):
        assert abs(F(*near.as_integer_ratio()) - meant(number)) <= meant(number) * F(2, 2**bits)


@pytest.mark.parametrize("seed", range(6))
def test_seventeen_digits_are_those_of_the_exact_value(seed):
    lazy, eager = both(*trained(seed, m=40, length=400))
    exact = eager.likelihood()
    with mpmath.workdps(40):
        log = mpmath.log(exact.numerator) - mpmath.log(exact.denominator)
        for digits in (15, 17, 30):
            expected = mpmath.nstr(log, digits, strip_zeros=False)
            assert str(lazy.likelihood(digits=digits, scale="ln")) == expected


@pytest.mark.parametrize("bits", BITS)
@pytest.mark.parametrize("start", ["initial", "prior"])
@pytest.mark.parametrize("symbols", [2, 30])
def test_several_sequences_are_swept_as_one(bits, start, symbols):
    initial, transition, emission, observations = trained(4, 3, symbols, 1_500)
    weights = {start: initial, "transition": transition, "emission": emission, "final": [3, 0.5, 0]}
    runs = HMM(**weights, stochastic=False).observe_all(np.split(observations, [1, 2, 9, 700, 704]))
    with working_precision(96):
        lower, upper = ends_of(hardware.likelihood([run.chain for run in runs], bits))
    assert lower <= math.prod(run.likelihood() for run in runs) <= upper < lower * (1 + F(1, 10**9))


def test_sequences_under_different_weights_are_not_joined():
    runs = LEDGER.observe([0, 1]), LEDGER.observe([0, 1], transitions=[[[1, 0], [0, 1]]])
    with pytest.raises(OutOfReachError):
        hardware.likelihood([run.chain for run in runs])


def test_long_lists_of_floats_are_kept_as_an_array():
    *arrays, observations = trained(1, 3, 4_000, 20)
    run = HMM(*(array.tolist() for array in arrays)).observe(observations)
    exact = HMM(*(np.vectorize(meant)(array).tolist() for array in arrays), stochastic=False)
    assert run.chain.is_lazy
    assert run.likelihood() == exact.observe(observations).likelihood()


@pytest.mark.parametrize("least", [1e-40, 1e-250, 1e-300, 5e-324])
def test_weights_that_training_has_all_but_removed_do_not_stop_floats(least):
    initial, transition, emission, observations = trained(3, length=90, sparse=True)
    arrays = (np.maximum(array, least) for array in (initial, transition, emission))
    run = HMM(*arrays).observe(observations)
    assert vouches_rightly(run) == 2  # all but the filtered table


def test_a_negligible_weight_that_decides_the_total_is_not_passed_over():
    """The second state starts 1e-40 behind, and gains a factor of 9 at each step."""
    model = HMM([1, 1e-40], [[1, 0], [0, 1]], [[0.1, 0.9], [0.9, 0.1]], stochastic=False)
    assert [vouches_rightly(model.observe([0] * length)) for length in (2, 40)] == [2, 0]


def test_a_chain_that_never_forgets_is_swept_in_one_lane():
    run = HMM([0.5, 0.5], [[1, 0], [0, 1]], [[0.51, 0.49], [0.48, 0.52]]).observe([0, 1, 1] * 3_000)
    assert vouches_rightly(run) == 2


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("sparse", [False, True])
def test_arrays_give_what_lists_give(dtype, sparse):
    lazy, eager = both(*trained(5, sparse=sparse, dtype=dtype))
    assert lazy.chain.is_lazy
    assert not eager.chain.is_lazy
    for run in (lazy, pickle.loads(pickle.dumps(lazy))):
        assert run.model == eager.model
        assert run.likelihood() == eager.likelihood()
        assert list(run.best_paths()) == list(eager.best_paths())
        assert run.posterior_path() == tuple(np.argmax(eager.smoothed(digits=9), axis=1))
    exact = mpmath.log(mpmath.mpf(eager.likelihood(digits=30).to_eng_string()))
    assert str(lazy.likelihood(digits=11, scale="ln")) == mpmath.nstr(exact, 11, strip_zeros=False)


def test_exact_ties_and_tiny_weights_survive_pruning_in_floats():
    initial, transition, emission, observations = trained(2, length=120)
    emission[1], transition[1], transition[:, 1], initial[1] = emission[0], transition[0], 0, 0
    transition[:, 1], initial[1], emission[3, :2] = transition[:, 0], initial[0], (5e-324, 1e-310)
    lazy, eager = both(initial, transition, emission, observations, stochastic=False)
    assert lazy.best_path_count() == eager.best_path_count() > 1
    assert lazy.best_path() == eager.best_path()


def test_a_model_keeps_its_own_copy_and_still_checks_its_arrays():
    initial, transition, emission, observations = trained(1)
    run = HMM(initial, transition.T, emission, orientation="columns").observe(observations)
    expected = HMM(initial, transition.tolist(), emission.tolist()).observe(observations)
    emission[4, 2] += 0.1
    assert run.likelihood() == expected.likelihood()
    with pytest.raises(InputError, match=r"row '4' of `emission` sums to about 1\.1"):
        HMM(initial, transition, emission)
    emission[4, 2] = -1
    with pytest.raises(InputError, match="negative"):
        HMM(initial, transition, emission)


def meant(number):
    """By the documented rule, from the standard library alone."""
    text, is_double = str(number), isinstance(number, float)
    if F(text).denominator <= 10**6 and (is_double or len(text) <= 8):
        return F(text)
    simple = F(float(number)).limit_denominator(10**6 if is_double else 1_000)
    return simple if type(number)(float(simple)) == number else F(text)


def read_together(floats):
    units, places, others = Decimals.of(floats)
    pairs = enumerate(zip(units.tolist(), places.tolist(), strict=True))
    return [others.get(at, F(n, 10**count)) for at, (n, count) in pairs]


@given(
    st.floats(allow_nan=False, allow_infinity=False)
    | st.floats(-5_000, 5_000)
    | st.fractions(-5_000, 5_000, max_denominator=10**6).map(float)
)
def test_a_float_stands_for_a_simple_fraction_or_else_its_decimal(number):
    assert [as_typed(number)] == read_together(np.array([number])) == [meant(number)]


@pytest.mark.parametrize("number", [np.float64(1000.1234567890123), np.float32(0.12345679)])
def test_print_options_do_not_change_what_a_float_stands_for(number):
    expected = meant(number)
    with np.printoptions(legacy="1.13"):
        assert as_typed(number) == expected


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_an_array_stands_for_what_its_entries_do(dtype):
    rng, count = np.random.default_rng(3), 600
    below = rng.integers(1, 10 ** rng.integers(1, 7, count) + 9)
    fractions = (np.floor(rng.random(count) * below * 3) / below).astype(dtype)
    tens = (10.0 ** rng.integers(-30, 5, count)).astype(dtype)
    usual = np.exp(rng.uniform(-60, 0, count)).astype(dtype)
    kinds = [usual, rng.normal(0, 9, count), rng.random(count).round(7), 2.0 ** -np.arange(140)]
    kinds += [np.nextafter(each, each * side) for each in (fractions, tens) for side in (0, 1, 2)]
    floats = np.concatenate(kinds).astype(dtype)
    assert read_together(floats) == [*map(meant, floats)]
    assert len(Decimals.of(usual).others) < count / 10


@given(st.floats(2.0**-1022, allow_infinity=False) | st.floats(0.5, 2))
def test_the_logarithms_for_pruning_keep_their_bound(number):
    with mpmath.workprec(120):
        exact = mpmath.log(number)
        assert abs(elementary.logarithms(np.array([number]))[0] - exact) <= (1 + abs(exact)) / 2**48


@given(st.floats(-1e9, 1e3) | st.floats(-2, 2), st.sampled_from(BITS))
def test_the_exponentials_keep_their_bound(log, bits):
    (value,), (power,) = elementary.exponentials(np.array([log], hardware_floats.kind_with(bits)))
    with mpmath.workprec(160):
        top, bottom = value.as_integer_ratio()
        ratio = mpmath.ldexp(mpmath.mpf(top) / bottom, int(power)) / mpmath.exp(log)
        assert abs(ratio - 1) <= (10 + 2 * abs(log)) / 2**bits


def test_every_numeric_quantity_has_bounds():
    run, ctc = LEDGER.observe([0, 1, 0]), CTC([[0.6, 0.4]] * 2).align([1])
    methods = (
        run.likelihood, run.forward, run.backward, run.viterbi, run.pairwise, run.scale_factor,
        run.predicted, run.best_path_posterior, run.reestimated_transition, LEDGER.stationary,
        LEDGER.observe_all([[0], [1, 1]]).likelihood, ctc.gradient,
    )  # fmt: skip
    for method in methods:
        lower, upper = method(bounds=True)
        assert encloses((lower, upper), method())
        assert np.all(upper - lower < 1e-15)
    lower, upper = run.likelihood(bounds=True, scale="ln")
    assert type(lower) is float
    assert lower < math.log(0.08944) + 1e-15 > upper > lower
    assert LEDGER.baum_welch([[0, 1]], bounds=True)[0].transition.shape == (2, 2)
    assert run.top_paths(1, bounds=True)[0][0][0] == (0, 0, 0)


def test_bounds_and_digits_are_not_both_given():
    with pytest.raises(InputError, match="not both"):
        LEDGER.observe([0]).likelihood(bounds=True, digits=3)
