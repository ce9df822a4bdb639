"""Many normal densities at once, against a forward pass in mpmath."""

import math
import pickle
from contextlib import suppress

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exacthmm import HMM, InputError
from exacthmm.core.engine.fast import gaussians, hardware
from exacthmm.core.models.markov import layout
from exacthmm.core.numbers.hardware_floats import OutOfReachError, kind_with
from exacthmm.core.numbers.precision import working_precision
from tests.core.test_hardware_floats import BITS, encloses, ends_of, meant

START, MOVES = [0.25, 0.75], [[0.75, 0.25], [0.5, 0.5]]


def real(number):
    fraction = meant(number) if isinstance(number, float | np.floating) else number
    return mpmath.mpf(fraction.numerator) / fraction.denominator


def log_density(point, mean, covariance):
    gap = mpmath.matrix([real(x) - real(centre) for x, centre in zip(point, mean, strict=True)])
    matrix = mpmath.matrix([[*map(real, row)] for row in covariance])
    return -((gap.T * matrix**-1 * gap)[0] + mpmath.log(mpmath.det(2 * mpmath.pi * matrix))) / 2


def drawn(seed, dimensions, centre, apart, size=1.0, count=110):
    rng = np.random.default_rng(seed)
    means = size * (centre + apart * rng.normal(size=(2, dimensions)))
    roots = size * (np.eye(dimensions) + rng.normal(0, 0.3, (2, dimensions, dimensions)))
    covariances = np.array([root @ root.T for root in roots])
    data = means[rng.integers(0, 2, count)] + size * rng.normal(size=(count, dimensions))
    return means, (covariances + covariances.transpose(0, 2, 1)) / 2, data


def vouches_rightly(means, covariances, data, moves=MOVES):
    """On how many rungs floats gave the likelihood."""
    run = HMM(START, moves, gaussian={"mean": means, "covariance": covariances}).observe(data)
    given = 0
    with mpmath.workprec(200), working_precision(96):
        logs = [
            [log_density(x, *each) for each in zip(means, covariances, strict=True)] for x in data
        ]
        row = mpmath.matrix([START])
        for step in logs:
            row = row * mpmath.diag([*map(mpmath.exp, step)]) * mpmath.matrix(moves)
        for bits in BITS:
            if rough := gaussians.log_densities(run.chain, kind_with(bits)):
                for step, key in zip(logs, run.data.order, strict=True):
                    for log, near, error in zip(
                        step, rough.value[:, key], rough.error[:, key], strict=True
                    ):
                        assert abs(mpmath.fdiv(*near.as_integer_ratio()) - log) <= error
            with suppress(OutOfReachError):
                lower, upper = map(real, ends_of(hardware.likelihood([run.chain], bits)))
                assert lower <= sum(row) <= upper
                given += 1
    assert encloses(run.smoothed(bounds=True), run.smoothed(digits=30))
    return given


@settings(max_examples=12)
@given(
    st.integers(0, 99), st.integers(1, 3), st.sampled_from([0, 1e3, 1e9]),
    st.sampled_from([1e-9, 1, 30]), st.sampled_from([1e-12, 1, 1e5]),
    st.sampled_from([MOVES, [[0.5, 0.5], [0, 1]]]),
)  # fmt: skip
def test_the_bounds_enclose_the_truth_or_are_withheld(seed, dimensions, centre, apart, size, moves):
    vouches_rightly(*drawn(seed, dimensions, centre, apart, size), moves)


@pytest.mark.parametrize("apart", [1, 200])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_floats_vouch_even_where_densities_underflow(apart, dtype):
    means, covariances, data = drawn(1, 1, 0, apart)
    assert vouches_rightly(means, covariances, data.astype(dtype)) == len(BITS)


def test_a_negligible_density_that_no_path_avoids_is_not_passed_over():
    assert vouches_rightly(*drawn(1, 1, 0, 30), moves=[[0, 1], [1, 0]]) == 0


@pytest.mark.parametrize("outlier", [0.5, 60, 1e12])
def test_densities_that_are_made_lazily_give_the_same_answers(outlier, monkeypatch):
    data = [*np.random.default_rng(1).normal(1, 2, 80).round(3), outlier, 1, None, 1]

    def answers():
        model = HMM([0.5, 0.5], [[0.75, 0.25], [0.25, 0.75]],
                    gaussian={"mean": [0, 2], "variance": [1, 1]})  # fmt: skip
        run = pickle.loads(pickle.dumps(model.observe(data)))
        totals = [run.likelihood(digits=digits, scale="ln") for digits in (10, 40)]
        return run.chain.is_lazy, totals, list(run.best_paths()), run.smoothed(digits=20)

    is_lazy, *lazily = answers()
    monkeypatch.setattr(layout, "_MANY", math.inf)
    assert is_lazy
    assert answers() == (False, *lazily)


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
@pytest.mark.parametrize("form", [np.array, list, lambda xs: np.array(xs, "f")[:, None]])
@pytest.mark.parametrize("start", ["initial", "prior"])
def test_numbers_in_an_array_are_read_as_those_in_a_text(family, form, start):
    parts = {"gaussian": {"mean": [40, 60], "sd": [30, 9.5]}, "poisson": {"rate": [40, 60]}}
    model = HMM(**{start: START, family: parts[family]}, transition=MOVES)
    numbers = np.random.default_rng(2).integers(0, 100, 150) / (10 if family == "gaussian" else 1)
    kept, text = model.observe(form(numbers.tolist())), model.observe(" ".join(map(str, numbers)))
    assert kept.observations == text.observations
    assert kept.best_path() == text.best_path()
    assert kept.likelihood(digits=11, scale="ln") == text.likelihood(digits=11, scale="ln")
    with pytest.raises(InputError, match="at step 150"):
        model.observe(form([*numbers[1:].tolist(), math.nan if family == "gaussian" else 0.5]))
