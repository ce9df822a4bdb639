"""False: with positive evidence, the modes at each step form a best path.

Method: exact computation, step by step.
Covers: one witness, K = 2 and T = 2.
"""

from fractions import Fraction as F

from exacthmm import HMM

WITNESS = {
    "states": ["u", "v"],
    "symbols": ["x"],
    "initial": ["7/20", "13/20"],
    "transition": [[1, 0], ["34/65", "31/65"]],
    "emission": [[1], [1]],
}


def test_the_modes_spell_a_lighter_path():
    run = HMM(**WITNESS).observe("x x")

    # 1. The four masses sum to 1, so they are also the posteriors.
    masses = {path: run.path_probability(path) for path in ("uu", "uv", "vu", "vv")}
    assert masses == {"uu": F(7, 20), "uv": 0, "vu": F(17, 50), "vv": F(31, 100)}
    assert run.likelihood() == 1

    # 2. v is the more probable at step 1, and u at step 2.
    assert run.smoothed() == [[F(35, 100), F(65, 100)], [F(69, 100), F(31, 100)]]
    assert run.modes() == [("v",), ("u",)]

    # 3. But v u weighs less than u u.
    assert masses["vu"] < masses["uu"]
    assert list(run.best_paths()) == [("u", "u")]
