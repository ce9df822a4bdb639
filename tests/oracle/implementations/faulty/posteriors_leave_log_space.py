"""The joint scores are exponentiated before they are normalised, giving 0/0 when long."""

import _pieces
import numpy as np

CAUSE = "underflow"
LOGIC = False


def smoothed(initial, transition, emission, observations):
    return _pieces.normalize(
        np.exp(_pieces.log_joints(initial, transition, emission, observations)[0])
    )
