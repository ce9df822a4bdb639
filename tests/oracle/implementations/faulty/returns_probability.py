"""The likelihood is returned in place of its logarithm."""

import _pieces
import numpy as np

CAUSE = "not-a-log"
LOGIC = True


def log_likelihood(initial, transition, emission, observations):
    return np.exp(_pieces.log_likelihood(initial, transition, emission, observations))
