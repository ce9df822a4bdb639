"""Viterbi reads the transition matrix with its columns as the sources."""

import _pieces

CAUSE = "transposed-transition"
LOGIC = True


def best_path(initial, transition, emission, observations):
    return _pieces.decode(*_pieces.logs(initial, transition.T, emission, observations))
