"""The oracle inside pytest: a conformance test, single assertions, and Hypothesis strategies.

The strategies are in `exacthmm.testing.strategies`.
"""

from exacthmm.testing.assertions import (
    assert_agrees,
    assert_answer,
    assert_log_likelihood,
    assert_optimal_path,
    assert_smoothed,
)
from exacthmm.testing.parametrised import conformance

__all__ = [
    "assert_agrees",
    "assert_answer",
    "assert_log_likelihood",
    "assert_optimal_path",
    "assert_smoothed",
    "conformance",
]
