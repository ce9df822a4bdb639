"""False: the largest Viterbi cell of each column spells a best path.

Method: exact computation.
Covers: one witness, K = 2 and T = 2.
"""

from fractions import Fraction as F

from exacthmm import HMM

WITNESS = {
    "states": ["u", "v"],
    "initial": ["2/3", "1/3"],
    "transition": [["9/10", "1/10"], ["1/10", "9/10"]],
    "emission": [["9/10", "1/10"], ["1/2", "1/2"]],
}


def test_late_evidence_overturns_the_early_leader():
    run = HMM(**WITNESS).observe([0, 1])

    # 1. u leads the first column, and v the second.
    first, second = run.viterbi()
    assert first == [F(3, 5), F(1, 6)]
    assert second == [F(27, 500), F(3, 40)]
    assert first[0] > first[1] and second[1] > second[0]

    # 2. But the leader of the second column was not reached from the leader of the first.
    assert run.backpointer(t=2, state="v") == ("v",)
    assert list(run.best_paths()) == [("v", "v")]
    assert run.path_probability("u v") == F(3, 100) < run.best_path_probability()
