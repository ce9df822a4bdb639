import math

import numpy as np
import pytest

from exacthmm import InputError
from exacthmm.testing import (
    assert_agrees,
    assert_answer,
    assert_log_likelihood,
    assert_optimal_path,
    assert_smoothed,
)
from tests.oracle.implementations.correct import log_base_two

MODEL = [0.5, 0.5], [[0.8, 0.2], [0.3, 0.7]], [[0.6, 0.4], [0.2, 0.8]]
LEDGER = *MODEL, [0, 1, 0]
RIGHT = math.log(0.08944)


def test_a_path():
    assert_optimal_path(np.array([0, 0, 0]), *LEDGER)
    assert_optimal_path((1, 1, 1), *LEDGER, first_state=1)
    with pytest.raises(AssertionError, match=r"expected  \[0, 0, 0\]\s+got       \[0, 1, 0\]"):
        assert_optimal_path([0, 1, 0], *LEDGER)


def test_any_tied_path():
    for path in ([0, 1], [1, 0]):
        assert_optimal_path(path, [0.5, 0.5], [[0, 1], [1, 0]], [[1], [1]], [0, 0])


def test_a_log_likelihood():
    assert_log_likelihood(RIGHT, *LEDGER)
    assert_log_likelihood(math.log2(0.08944), *LEDGER, log_base=2)
    columns = MODEL[0], np.transpose(MODEL[1]), *LEDGER[2:]
    assert_log_likelihood(RIGHT, *columns, orientation="columns")
    with pytest.raises(AssertionError, match="off by 1e-12"):
        assert_log_likelihood(RIGHT + 1e-12, *LEDGER)


def test_the_precision_is_that_of_the_arguments():
    single = [np.array(part, np.float32) for part in MODEL]
    assert_log_likelihood(RIGHT + 1e-6, *single, [0, 1, 0])
    with pytest.raises(AssertionError):
        assert_log_likelihood(RIGHT + 1e-4, *single, [0, 1, 0])


def test_posteriors():
    table = np.array([[p, 1 - p] for p in (408 / 559, 27 / 43, 441 / 559)])
    assert_smoothed(table, *LEDGER)
    with pytest.raises(AssertionError, match="shape"):
        assert_smoothed(table.T, *LEDGER)
    with pytest.raises(AssertionError, match="nothing can be asserted"):
        assert_smoothed(np.zeros((4000, 2)), *MODEL, [0, 1] * 2000, dtype="float32")


def test_other_forms():
    trellis = [1, 2], [[[1, 0], [3, 4]]], [[1, 1], [2, 1]], [1, 3]
    assert_answer("trellis_log_likelihood", math.log(2 + 12 + 24), *trellis)
    assert_answer("trellis_best_path", [1], [1, 2], [], [[1, 1]], [1, 3])
    assert_answer("batch_log_likelihood", [math.log(0.4), RIGHT], *MODEL, [[0], [0, 1, 0]])
    assert_answer("top_paths", [([0, 0, 0], math.log(0.04608))], *LEDGER, 1)


def test_an_implementation_is_called_under_its_own_declarations():
    inputs = dict(zip(("initial", "transition", "emission", "observations"), LEDGER, strict=True))
    assert_agrees("log_likelihood", log_base_two, **inputs)
    with pytest.raises(InputError, match="takes initial"):
        assert_agrees("log_likelihood", log_base_two, initial=[1])


@pytest.mark.parametrize(
    "arguments",
    [
        ([-0.7, -0.7], *LEDGER[1:]),
        ([1.0], *LEDGER[1:]),
        (MODEL[0], [[1], [0.5, 0.5]], *LEDGER[2:]),
        (*MODEL, [0, 2]),
        (*MODEL, [0, None]),
        (*MODEL, []),
    ],
)
def test_unusable_arguments(arguments):
    with pytest.raises(InputError):
        assert_log_likelihood(RIGHT, *arguments)
