"""The path is the most probable state of each step, taken one step at a time."""

import _pieces

CAUSE = "modes-for-path"
LOGIC = True


def best_path(initial, transition, emission, observations):
    return _pieces.smoothed(initial, transition, emission, observations).argmax(axis=1)
