"""Alpha times beta is never divided by the likelihood."""

import _pieces
import numpy as np

CAUSE = "unnormalized"
LOGIC = True


def smoothed(initial, transition, emission, observations):
    return np.exp(_pieces.log_joints(initial, transition, emission, observations)[0])
