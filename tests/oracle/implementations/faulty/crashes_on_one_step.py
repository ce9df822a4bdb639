"""The result is read from a variable that only the loop sets, so one step raises."""

import _pieces

CAUSE = None
LOGIC = True


def log_likelihood(initial, transition, emission, observations):
    start, move, frames = _pieces.logs(initial, transition, emission, observations)
    previous = start + frames[0]
    for frame in frames[1:]:
        current = _pieces.lse(previous[:, None] + move, axis=0) + frame
        previous = current
    return _pieces.lse(current)
