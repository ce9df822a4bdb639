"""The flattened emission matrix is indexed with a stride of K instead of M."""

import _pieces
import numpy as np

CAUSE = None
LOGIC = True


def log_likelihood(initial, transition, emission, observations):
    states = len(initial)
    frames = _pieces.log(emission).ravel()[np.arange(states) * states + observations[:, None]]
    return _pieces.total(_pieces.log(initial), _pieces.log(transition), frames)
