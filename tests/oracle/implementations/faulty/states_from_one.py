"""A port from MATLAB still numbers the states from 1."""

import _pieces

CAUSE = "one-based"
LOGIC = True


def best_path(initial, transition, emission, observations):
    return _pieces.decode(*_pieces.logs(initial, transition, emission, observations)) + 1
