"""The smoother never multiplies in the backward messages."""

import _pieces

CAUSE = "filtered-for-smoothed"
LOGIC = True


def smoothed(initial, transition, emission, observations):
    return _pieces.softmax(
        _pieces.forward(*_pieces.logs(initial, transition, emission, observations))
    )
