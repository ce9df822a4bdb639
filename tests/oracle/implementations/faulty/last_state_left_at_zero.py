"""The traceback starts from state 0 instead of the best last state."""

import _pieces

CAUSE = "traceback-from-first-state"
LOGIC = True


def best_path(initial, transition, emission, observations):
    _, back = _pieces.viterbi(*_pieces.logs(initial, transition, emission, observations))
    return _pieces.trace(back, 0)
