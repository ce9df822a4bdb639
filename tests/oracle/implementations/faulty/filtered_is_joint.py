"""The filter returns the joint forward probabilities."""

import _pieces
import numpy as np

CAUSE = "unnormalized"
LOGIC = True


def filtered(initial, transition, emission, observations):
    return np.exp(_pieces.forward(*_pieces.logs(initial, transition, emission, observations)))
