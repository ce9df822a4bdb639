"""Viterbi treats the initial distribution as that of the step before the data."""

import _pieces

CAUSE = "extra-first-transition"
LOGIC = True


def best_path(initial, transition, emission, observations):
    return _pieces.decode(*_pieces.logs(initial @ transition, transition, emission, observations))
