"""False: a likelihood of 0.0 in doubles means that the sequence is impossible.

Method: the recurrence in doubles, and exactly.
Covers: one witness, K = 1 and T = 1,075.
"""

from fractions import Fraction as F

from exacthmm import HMM
from exacthmm.core.engine import recurrence
from exacthmm.core.engine.semirings import SUM_PRODUCT

WITNESS = {"initial": [1], "transition": [[1]], "emission": [["1/2", "1/2"]]}


def in_doubles(run):
    return recurrence.total(SUM_PRODUCT, run.chain.map(float))


def test_a_fair_coin_underflows():
    coin = HMM(**WITNESS)

    # 1. After 1,074 tosses, the likelihood is the smallest positive double.
    assert in_doubles(coin.observe([0] * 1074)) == F(1, 2**1074)

    # 2. One more toss rounds it to 0.0, though no toss is impossible.
    run = coin.observe([0] * 1075)
    assert in_doubles(run) == 0.0
    assert run.likelihood() == F(1, 2**1075)
