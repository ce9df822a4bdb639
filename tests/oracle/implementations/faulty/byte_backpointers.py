"""Backpointers are stored as uint8, which wraps beyond 256 states."""

import _pieces
import numpy as np

CAUSE = None
LOGIC = False


def best_path(initial, transition, emission, observations):
    delta, back = _pieces.viterbi(*_pieces.logs(initial, transition, emission, observations))
    return _pieces.trace(back.astype(np.uint8), delta[-1].argmax())
