"""The traceback reads the pointers of step t where it needs those of t + 1."""

import _pieces
import numpy as np

CAUSE = "traceback-shifted"
LOGIC = True


def best_path(initial, transition, emission, observations):
    delta, back = _pieces.viterbi(*_pieces.logs(initial, transition, emission, observations))
    path = np.full(len(observations), delta[-1].argmax())
    for t in range(len(path) - 2, -1, -1):
        path[t] = back[t, path[t + 1]]
    return path
