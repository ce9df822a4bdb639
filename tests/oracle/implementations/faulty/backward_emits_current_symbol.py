"""The backward pass uses the symbol of step t where it needs that of t + 1."""

import _pieces
import numpy as np

CAUSE = "emission-shifted"
LOGIC = True


def smoothed(initial, transition, emission, observations):
    start, move, frames = _pieces.logs(initial, transition, emission, observations)
    beta = np.zeros_like(frames)
    for t in reversed(range(len(frames) - 1)):
        beta[t] = _pieces.lse(move + frames[t] + beta[t + 1], axis=1)
    return _pieces.softmax(_pieces.forward(start, move, frames) + beta)
