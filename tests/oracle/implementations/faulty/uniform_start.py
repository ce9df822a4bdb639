"""The forward pass starts from a uniform distribution, whatever it is given."""

import _pieces
import numpy as np

CAUSE = "initial-ignored"
LOGIC = True


def log_likelihood(initial, transition, emission, observations):
    uniform = np.full(len(initial), 1 / len(initial))
    return _pieces.log_likelihood(uniform, transition, emission, observations)
