"""Right answers reached in unusual ways are not accused, and nonsense is not excused."""

import json
import math
from fractions import Fraction

import numpy as np
import pytest

from exacthmm.oracle.protocol import message_in
from exacthmm.testing import assert_answer, assert_log_likelihood
from tests.examples import run

MODEL = [0.5, 0.5], [[0.8, 0.2], [0.3, 0.7]], [[0.6, 0.4], [0.2, 0.8]]


def test_a_logarithm_taken_as_a_difference_of_two_large_ones():
    model, likelihood = ([1.0], [[1.0]], [[2 / 3, 1 / 3]]), Fraction(2 / 3)
    assert_log_likelihood(math.log(likelihood * 2**1000) - 1000 * math.log(2), *model, [0])
    with pytest.raises(AssertionError):
        assert_log_likelihood(math.log(likelihood) + 1e-12, *model, [0])


def test_a_printed_request_is_not_the_reply():
    assert message_in(json.dumps({"id": 3, "operation": "smoothed"}).encode(), 3) is None
    assert (
        message_in(json.dumps({"id": 3, "operation": "x", "result": 1}).encode(), 3)["result"] == 1
    )


def test_a_wide_bound_excuses_no_negative_posterior_and_no_nan():
    seen = [0, 1] * 2000
    with pytest.raises(AssertionError, match="negative"):
        assert_answer("smoothed", np.full((4000, 2), -7.0), *MODEL, seen, dtype="float32")
    nothing = [np.full(np.shape(part), np.nan) for part in MODEL]
    with pytest.raises(AssertionError, match=r"\(nan\)|NaN"):
        assert_answer("reestimate", nothing, *MODEL, [seen], dtype="float32")


def test_out_holds_the_report(tmp_path, capsys):
    assert run(capsys, "check", "--init", "python", "--out", tmp_path).status == 0
    target, report = tmp_path / "hmm_check.py", tmp_path / "report.xml"
    assert run(capsys, "check", target, "--only", "basic", "--out", report).status == 0
    assert 'failures="0"' in report.read_text()
