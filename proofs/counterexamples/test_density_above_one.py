"""False: a sequence's density is at most 1.

Method: exact computation.
Covers: one witness, K = 2 and T = 2.
"""

from fractions import Fraction as F

from exacthmm import HMM

WITNESS = {"widths": [F(1, 2), F(1, 4)], "observed": [F(1, 10), F(1, 5)]}


def test_narrow_distributions_have_large_densities():
    # 1. Each state emits a number drawn uniformly between 0 and its width.
    densities = [
        [1 / width if 0 <= y <= width else 0 for width in WITNESS["widths"]]
        for y in WITNESS["observed"]
    ]
    assert densities == [[2, 4], [2, 4]]

    # 2. Both states are equally likely at each step, so each observation has density 3.
    run = HMM.uniform(states=["wide", "narrow"]).observe(evidence=densities)
    assert run.likelihood() == 9
