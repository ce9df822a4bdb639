"""Pruning by integer logarithms discards no vertex of a best path.

Logarithms are measured in ticks. Assumes that each is computed to within half a tick, and that
NumPy's max-plus recurrence gives the best integer score through each vertex.

Method: induction and z3; `prune` is run on the worst scores that the lemma allows.
Covers: the product's margin for all weights, every K and every length; its use for T up to 10⁵.
"""

from itertools import product
from unittest.mock import patch

import numpy as np
import z3

from exacthmm.core.engine.fast import pruning
from exacthmm.core.pooled import Pooled
from proofs.tools.smt import prove
from proofs.tools.weights import Weights

ERROR = 1  # of one weight's score


def margin(length):
    """A path has 2T + 1 weights."""
    return pruning.margin(2 * length + 1)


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
    # Pruning runs only past 4,000 edges x steps.
    lengths = [1, 2, 3, 201, 1_001, 4_001, 10_000]
    for width, length in [*product([2, 17], lengths), (2, 100_000)]:
        ones = [1] * width
        step = Weights(ones, [[ones] * width], [ones] * 2, ones).chain()
        chain = step._replace(
            matrices=Pooled.of([step.matrices[0]] * (length - 1)),
            evidence=Pooled.of([step.evidence[0]] * length),
        )
        scores = np.array([[-7] + [-7 - margin(length)] * (width - 1)] * length).T
        with patch.object(pruning, "_best_scores_through", return_value=scores):
            contested = pruning.prune(chain).contested
        assert list(contested) == [(step, tuple(range(width))) for step in range(length)]
