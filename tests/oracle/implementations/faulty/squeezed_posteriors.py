"""A squeeze meant for the batch axis also removes a single step or a single state."""

import _pieces

CAUSE = None
LOGIC = True


def smoothed(initial, transition, emission, observations):
    return _pieces.smoothed(initial, transition, emission, observations)[None].squeeze()
