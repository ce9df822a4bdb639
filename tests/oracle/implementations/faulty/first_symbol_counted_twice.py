"""The caller adds the first emission to the start, and the forward pass adds it again."""

import _pieces

CAUSE = "first-emission-twice"
LOGIC = True


def log_likelihood(initial, transition, emission, observations):
    start, move, frames = _pieces.logs(initial, transition, emission, observations)
    return _pieces.total(start + frames[0], move, frames)
