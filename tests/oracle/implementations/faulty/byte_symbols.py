"""Observations are packed as int8, which wraps beyond 128 symbols."""

import _pieces
import numpy as np

CAUSE = None
LOGIC = False


def log_likelihood(initial, transition, emission, observations):
    return _pieces.log_likelihood(initial, transition, emission, observations.astype(np.int8))
