"""Modes can differ from the best path at K = 2, T = 2 and no smaller size; there it takes thirds.

"Differ" means that the modes are unique and spell none of the best paths. The denominator is that
of every initial, transition and emission probability. There are no end weights.

Method: polynomial identity; exhaustive search.
Covers: all weights for T = 1 with K ≤ 8 and for K = 1 with T ≤ 8; every HMM with K = 2, T = 2 and
any alphabet, in whole numbers or halves; one witness in thirds.
"""

from fractions import Fraction as F

from exacthmm import HMM
from proofs.tools.polynomials import Quotient, indeterminates, trellis_of
from proofs.tools.search import has_unique_modes, two_step_runs

DENOMINATOR = 3
WITNESS = {
    "initial": ["2/3", "1/3"],
    "transition": [[0, 1], ["1/3", "2/3"]],
    "emission": [["1/3", "2/3"], ["2/3", "1/3"]],
}


def modes_differ(run):
    return has_unique_modes(run) and run.posterior_path() not in run.best_paths()


def test_no_smaller_size():
    """With one step or one state, a vertex lies on one path, and has that path's posterior."""
    for widths in [*([k] for k in range(1, 9)), *([1] * length for length in range(1, 9))]:
        weights = indeterminates(widths)
        paths = weights.paths()
        posteriors = [Quotient(weight, sum(paths.values())) for weight in paths.values()]
        assert trellis_of(weights).smoothed() == [posteriors] * len(widths)


def test_no_smaller_denominator():
    for denominator in range(1, DENOMINATOR):
        assert not any(map(modes_differ, two_step_runs(2, denominator)))


def test_thirds_are_enough():
    hmm = HMM(**WITNESS)
    assert all(DENOMINATOR % weight.denominator == 0 for weight in hmm.parameters.flat())

    run = hmm.observe([0, 1])
    assert run.enumerate().paths() == {
        (0, 0): 0, (0, 1): F(6, 81), (1, 0): F(4, 81), (1, 1): F(4, 81)
    }  # fmt: skip
    assert run.posterior_path() == (1, 1)
    assert modes_differ(run)
