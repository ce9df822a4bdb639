"""False: a fixed point of Baum-Welch is a best model.

Method: exact computation.
Covers: one witness, K = 2 and T = 4.
"""

from fractions import Fraction as F

from exacthmm import HMM

HALVES = [F(1, 2), F(1, 2)]
WITNESS = {"initial": HALVES, "transition": [HALVES] * 2, "emission": [HALVES] * 2}
OBSERVED = [0, 1, 0, 1]


def test_states_that_start_alike_stay_alike():
    hmm = HMM(**WITNESS)

    # 1. One step changes nothing, so neither does any number of them.
    assert hmm.baum_welch([OBSERVED]).flat() == hmm.parameters.flat()
    assert hmm.observe(OBSERVED).likelihood() == F(1, 16)

    # 2. Yet a model of the same size that alternates makes the observations certain.
    better = HMM(initial=[1, 0], transition=[[0, 1], [1, 0]], emission=[[1, 0], [0, 1]])
    assert better.observe(OBSERVED).likelihood() == 1
