"""False: the modes at each step always form a possible path.

Method: exact computation.
Covers: one witness, K = 3 and T = 2.
"""

from fractions import Fraction as F

from exacthmm import HMM

WITNESS = {
    "states": ["a", "b", "c"],
    "initial": ["2/5", "3/10", "3/10"],
    "transition": [[0, "1/2", "1/2"], [1, 0, 0], [1, 0, 0]],
    "emission": [[1], [1], [1]],
}


def test_the_modes_cross_a_forbidden_edge():
    run = HMM(**WITNESS).observe([0, 0])

    # 1. a is the most probable start. It is the most probable end, too, since b and c lead there.
    assert run.smoothed() == [[F(2, 5), F(3, 10), F(3, 10)], [F(3, 5), F(1, 5), F(1, 5)]]
    assert run.modes() == [("a",), ("a",)]

    # 2. But a never follows a.
    assert run.path_probability("a a") == 0
