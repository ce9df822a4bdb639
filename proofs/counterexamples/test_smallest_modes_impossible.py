"""Unique modes can form an impossible path only with K ≥ 3; at K = 3, T = 2 it takes thirds.

The denominator is that of every initial, transition and emission probability. There are no end
weights in the search.

Method: polynomial identity and z3; exhaustive search.
Covers: all weights and every length for K ≤ 2; every HMM with K = 3, T = 2 and any alphabet, in
whole numbers or halves; one witness in thirds.
"""

import z3

from exacthmm import HMM
from proofs.tools.polynomials import Quotient, indeterminates, trellis_of
from proofs.tools.search import has_unique_modes, two_step_runs
from proofs.tools.smt import prove

SAFE_STATES = 2
DENOMINATOR = 3
WITNESS = {
    "initial": ["1/3", "1/3", "1/3"],
    "transition": [[0, 0, 1], [0, 0, 1], ["1/3", "2/3", 0]],
    "emission": [[0, "2/3", "1/3"], ["1/3", "1/3", "1/3"], ["1/3", "1/3", "1/3"]],
}


def modes_are_impossible(run):
    return has_unique_modes(run) and run.path_probability(run.posterior_path()) == 0


def test_two_states_are_too_few():
    """Two neighbouring layers of any trellis form a trellis, with what lies outside in its ends.

    If the modes of every such window are joined by a positive mass, then every weight along the
    modes is positive. With one step, the mode is a best path.
    """
    for k in range(1, SAFE_STATES + 1):
        states = range(k)

        # 1. The posteriors of the two layers are the row and column sums of the window's masses.
        #    Each mass is a product that holds its edge, and the weights at both of its ends.
        window = indeterminates([k, k])
        mass, total = window.paths(), sum(window.paths().values())
        assert trellis_of(window).smoothed() == [
            [Quotient(sum(mass[i, j] for j in states), total) for i in states],
            [Quotient(sum(mass[i, j] for i in states), total) for j in states],
        ]

        # 2. Where the one largest row meets the one largest column, the mass is positive.
        mass = {pair: z3.Real(f"mass{pair}") for pair in mass}
        rows = [sum(mass[i, j] for j in states) for i in states]
        columns = [sum(mass[i, j] for i in states) for j in states]
        for i, j in mass:
            given = [sum(rows) > 0, *(value >= 0 for value in mass.values())]
            given += [rows[i] > rows[other] for other in states if other != i]
            given += [columns[j] > columns[other] for other in states if other != j]
            prove(mass[i, j] > 0, given)


def test_no_smaller_denominator():
    for denominator in range(1, DENOMINATOR):
        assert not any(map(modes_are_impossible, two_step_runs(3, denominator)))


def test_thirds_are_enough():
    hmm = HMM(**WITNESS)
    assert all(DENOMINATOR % weight.denominator == 0 for weight in hmm.parameters.flat())

    run = hmm.observe([0, 1])
    assert run.posterior_path() == (2, 2)
    assert modes_are_impossible(run)
