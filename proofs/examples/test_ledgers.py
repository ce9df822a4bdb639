"""For the two-state ledger on x y x, the likelihood is 559/6250 and the best path is A A A.

Method: exact computation, step by step.
Covers: one model, K = 2 and T = 3.
"""

from fractions import Fraction as F

from exacthmm import HMM

WITNESS = {
    "states": ["A", "B"],
    "symbols": ["x", "y"],
    "initial": ["0.5", "0.5"],
    "transition": [["0.8", "0.2"], ["0.3", "0.7"]],
    "emission": [["0.6", "0.4"], ["0.2", "0.8"]],
}


def table(*rows):
    return [[F(cell) for cell in row.split()] for row in rows]


def test_the_two_ledgers():
    run = HMM(**WITNESS).observe("x y x")

    # 1. The last forward row sums to the likelihood, as do the eight paths.
    assert run.forward() == table("0.3 0.1", "0.108 0.104", "0.07056 0.01888")
    assert run.likelihood() == sum(run.enumerate().paths().values()) == F(559, 6250)

    # 2. With maxima for sums, each state is best reached from itself.
    assert run.viterbi() == table("0.3 0.1", "0.096 0.056", "0.04608 0.00784")
    assert run.backpointer()[1:] == [[("A",), ("B",)]] * 2

    # 3. A leads at the end, so the best path stays in A.
    assert list(run.best_paths()) == [("A", "A", "A")]
    assert run.best_path_posterior() == F("0.04608") / F("0.08944") == F(288, 559)
