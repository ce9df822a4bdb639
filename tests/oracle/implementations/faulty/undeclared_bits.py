"""The likelihood is in bits, with no LOG_BASE to say so."""

import _pieces
import numpy as np

CAUSE = "log-base"
LOGIC = True


def log_likelihood(initial, transition, emission, observations):
    return _pieces.log_likelihood(initial, transition, emission, observations) / np.log(2)
