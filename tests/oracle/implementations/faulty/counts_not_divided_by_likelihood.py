"""Each sequence's counts are pooled without division by its likelihood."""

import _pieces
import numpy as np

CAUSE = "sequences-unweighted"
LOGIC = True


def reestimate(initial, transition, emission, sequences):
    model = initial, transition, emission
    scores = np.array([_pieces.log_likelihood(*model, row) for row in sequences])
    pooled = [np.zeros_like(table) for table in model]
    for weight, row in zip(_pieces.softmax(scores), sequences, strict=True):
        for table, counts in zip(pooled, _pieces.counts(*model, [row]), strict=True):
            table += weight * counts
    return tuple(map(_pieces.normalize, pooled))
