"""Viterbi's first column holds the emissions alone."""

import _pieces

CAUSE = "initial-ignored"
LOGIC = True


def best_path(initial, transition, emission, observations):
    _, move, frames = _pieces.logs(initial, transition, emission, observations)
    return _pieces.decode(0.0, move, frames)
