"""False: when every transition is allowed, the modes form a best path.

Method: exact computation.
Covers: one witness, K = 2 and T = 2.
"""

from fractions import Fraction as F

from exacthmm import HMM

WITNESS = {
    "states": ["u", "v"],
    "initial": ["2/5", "3/5"],
    "transition": [["9/10", "1/10"], ["1/2", "1/2"]],
    "emission": [[1], [1]],
}


def test_forbidden_edges_are_not_the_cause():
    hmm = HMM(**WITNESS)
    run = hmm.observe([0, 0])

    # 1. Every transition is allowed.
    assert all(weight > 0 for row in hmm.transition for weight in row)

    # 2. v starts with 3/5, but splits that between two paths.
    assert run.modes() == [("v",), ("u",)]
    assert run.path_probability("v u") == F(3, 10)

    # 3. u starts with less, and keeps nearly all of it on one.
    assert list(run.best_paths()) == [("u", "u")]
    assert run.best_path_probability() == F(9, 25)
