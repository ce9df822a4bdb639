"""Probabilities are clipped to 1e-300 before the log, so nothing is impossible."""

import _pieces
import numpy as np

CAUSE = "zero-floored"
LOGIC = True


def log_likelihood(initial, transition, emission, observations):
    tables = (np.maximum(table, 1e-300) for table in (initial, transition, emission))
    return _pieces.log_likelihood(*tables, observations)
