"""False: joining two independent sequences multiplies their likelihoods.

Method: exact computation.
Covers: one witness, K = 2, with two sequences of one observation.
"""

from fractions import Fraction as F

from exacthmm import HMM

WITNESS = {
    "initial": ["1/2", "1/2"],
    "transition": [["3/4", "1/4"], ["1/4", "3/4"]],
    "emission": [[1, 0], [0, 1]],
}


def test_the_join_puts_a_transition_in_place_of_a_fresh_start():
    hmm = HMM(**WITNESS)

    # 1. Apart, each sequence starts afresh.
    assert hmm.observe([0]).likelihood() == hmm.observe([1]).likelihood() == F(1, 2)
    assert hmm.observe_all([[0], [1]]).likelihood() == F(1, 4)

    # 2. Joined, the second is reached by a transition of probability 1/4.
    assert hmm.observe([0, 1]).likelihood() == F(1, 8)
