"""For the model in quarters on 0 1 1, the one MAP path is u v v, with posterior 81/176.

Method: exact computation, step by step.
Covers: one model, K = 2 and T = 3.
"""

from fractions import Fraction as F

from exacthmm import HMM

WITNESS = {
    "states": ["u", "v"],
    "initial": ["3/4", "1/4"],
    "transition": [["3/4", "1/4"], ["1/4", "3/4"]],
    "emission": [["3/4", "1/4"], ["1/4", "3/4"]],
}


def test_the_map_path():
    run = HMM(**WITNESS).observe([0, 1, 1])

    # 1. Each path is a product of six quarters, so its mass is a multiple of 1/4096.
    masses = {"".join(path): mass * 4096 for path, mass in run.enumerate().paths().items()}
    assert masses == {
        "uuu": 81, "uuv": 81, "uvu": 27, "uvv": 243, "vuu": 3, "vuv": 3, "vvu": 9, "vvv": 81
    }  # fmt: skip

    # 2. The forward recurrence finds their sum.
    assert run.likelihood() == F(sum(masses.values()), 4096) == F(33, 256)

    # 3. Viterbi finds the largest.
    assert run.viterbi() == [
        [F(9, 16), F(1, 16)], [F(27, 256), F(27, 256)], [F(81, 4096), F(243, 4096)]
    ]  # fmt: skip

    # 4. Traceback finds its path, and no other.
    assert list(run.best_paths()) == [("u", "v", "v")]
    assert run.best_path_posterior() == F(243, 528) == F(81, 176)
