"""Only one model in tenths has the worksheet's logarithms, and under it A O O O alone is best.

Assumes a start of 1/3 for each state.

Method: exhaustive search; exact computation.
Covers: every stochastic row in tenths; one model, K = 3 and T = 4.
"""

from decimal import Decimal
from fractions import Fraction as F

from exacthmm import HMM
from exacthmm.core.numbers.rounding import Rounding
from proofs.tools.search import rows
from proofs.tools.worksheet import LOGS, NAMES, OBSERVED

written = Rounding(places=1, scale="ln")


def rows_behind(logs):
    printed = [Decimal(log) for log in logs]
    return [row for row in rows(len(logs), 10) if all(row) and [*map(written, row)] == printed]


def tenths(*counts):
    return tuple(F(count, 10) for count in counts)


def test_the_probabilities_behind_the_logarithms():
    # 1. Of all the rows in tenths that sum to 1, exactly one rounds to each printed row.
    transition = [tenths(6, 2, 2), tenths(1, 3, 6), tenths(3, 2, 5)]
    emission = [tenths(7, 3), tenths(2, 8), tenths(5, 5)]
    assert [rows_behind(logs) for logs in LOGS["transition"]] == [[row] for row in transition]
    assert [rows_behind(logs) for logs in LOGS["emission"]] == [[row] for row in emission]
    assert [Decimal(log) for log in LOGS["initial"]] == [written(F(1, 3))] * 3

    # 2. The answers to the worksheet's questions.
    run = HMM([F(1, 3)] * 3, transition, emission, **NAMES).observe(OBSERVED)
    assert run.forward(t=3) == [F(2243, 100000), F(499, 9375), F(4141, 60000)]
    assert run.backward(t=1) == [F(26787, 250000), F(18081, 125000), F(62007, 500000)]
    assert run.likelihood() == F(349783, 5000000)
    assert run.path_posterior("A O O H") == F(3000, 49969)
    assert run.smoothed(t=1, state="A") == F(27552, 49969) > F(1, 2)

    # 3. The tie of the literal reading came from the rounding.
    assert list(run.best_paths()) == [("A", "O", "O", "O")]
    assert run.best_path_probability() == F(1, 200)
