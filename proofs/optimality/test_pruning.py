"""Pruning by integer logarithms discards no vertex of a best path.

Logarithms are measured in ticks. Assumes that each ball's midpoint is within half a tick of its
logarithm, and that NumPy's max-plus recurrence gives the best integer score through each vertex.

Method: induction and z3; `prune` is run on the worst scores that the lemma allows.
Covers: the lemma for all weights, every K and every length; the margin in `prune` for T ≤ 200.
"""

from unittest.mock import patch

import numpy as np
import z3

from exacthmm.core.engine.fast import pruning
from proofs.tools.smt import prove
from proofs.tools.weights import Weights

ERROR = 1  # of one weight's score


def margin(length):
    """How far short of the best score a best path can fall. A path has 2T + 1 weights."""
    return 2 * (2 * length + 1)


def near(a, b, distance):
    return z3.And(a - b <= distance, b - a <= distance)


def test_a_best_path_scores_within_the_margin():
    log, midpoint, total_log, rival_log = z3.Reals("log midpoint total_log rival_log")
    score, total, rival, through, shift, n, length = z3.Ints("score total rival through shift n T")
    half = z3.Q(1, 2)

    # 1. Rounding a midpoint to the nearest integer gives a score within ERROR of the logarithm.
    prove(near(z3.ToInt(midpoint + half), log, ERROR), given=[near(midpoint, log, half)])

    # 2. By induction from 0 for no weights, a sum of n scores is within n × ERROR of its logarithm.
    prove(
        near(total + score, total_log + log, (n + 1) * ERROR),
        given=[near(total, total_log, n * ERROR), near(score, log, ERROR)],
    )

    # 3. So the score through a vertex of a best path is within the margin of any rival's score.
    #    Shifting the scores of a whole layer shifts every path alike.
    prove(
        through >= rival + shift - margin(length),
        given=[
            z3.And(length >= 1, n == 2 * length + 1),
            z3.And(near(total, total_log, n * ERROR), near(rival, rival_log, n * ERROR)),
            total_log >= rival_log,
            through >= total + shift,
        ],
    )


def test_prune_keeps_whatever_is_within_the_margin():
    for length in range(1, 201):
        chain = Weights([1, 1], [[[1, 1]] * 2] * (length - 1), [[1, 1]] * length, [1, 1]).chain()
        scores = np.array([[-7, -7 - margin(length)]] * length)
        with patch.object(pruning, "_best_scores_through", return_value=scores):
            contested = pruning.prune(chain).contested
        assert list(contested) == [(step, (0, 1)) for step in range(length)]
