"""Viterbi adds the smallest normal float before each log, so it may take a forbidden edge."""

import _pieces
import numpy as np

CAUSE = "zero-floored"
LOGIC = True


def best_path_log_probability(initial, transition, emission, observations):
    tables = (table + np.finfo(float).tiny for table in (initial, transition, emission))
    return _pieces.best_path_log_probability(*tables, observations)
