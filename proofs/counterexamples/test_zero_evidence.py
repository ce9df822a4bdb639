"""False: every HMM and observation sequence has a MAP path.

Method: exact computation, step by step.
Covers: one witness, K = 2 and T = 1.
"""

from exacthmm import HMM, ZeroEvidenceError

WITNESS = {
    "states": ["u", "v"],
    "initial": ["1/2", "1/2"],
    "transition": [["1/2", "1/2"], ["1/2", "1/2"]],
    "emission": [[1, 0], [1, 0]],
}


def impossible_step(ask):
    try:
        ask()
    except ZeroEvidenceError as error:
        return error.step
    return None


def test_a_tie_at_zero_is_no_optimum():
    run = HMM(**WITNESS).observe([1])

    # 1. Neither state emits the symbol 1, so both paths have mass 0.
    assert run.enumerate().paths() == {("u",): 0, ("v",): 0}
    assert run.likelihood() == 0

    # 2. Each posterior would be 0 / 0. There is none, and so nothing to maximise.
    assert impossible_step(run.smoothed) == 1
    assert impossible_step(run.best_path) == 1
