"""False: filtering and smoothing agree on the most probable state.

Method: exact computation.
Covers: one witness, K = 2 and T = 2.
"""

from fractions import Fraction as F

from exacthmm import HMM

WITNESS = {
    "states": ["two-headed", "fair"],
    "symbols": ["heads", "tails"],
    "initial": ["1/2", "1/2"],
    "transition": [[1, 0], [0, 1]],
    "emission": [[1, 0], ["1/2", "1/2"]],
}


def test_a_later_toss_changes_the_verdict_on_the_first():
    run = HMM(**WITNESS).observe("heads tails")

    # 1. After one head, the two-headed coin is the more probable.
    assert run.filtered(t=1) == [F(2, 3), F(1, 3)]
    assert run.filtered_modes()[0] == ("two-headed",)

    # 2. The coin is never changed, so the tail shows that it was the fair one all along.
    assert run.smoothed(t=1) == [0, 1]
    assert run.modes()[0] == ("fair",)
