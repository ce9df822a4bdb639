"""The first forward column is the initial distribution, with no emission."""

import _pieces

CAUSE = "first-emission-omitted"
LOGIC = True


def log_likelihood(initial, transition, emission, observations):
    alpha, move, frames = _pieces.logs(initial, transition, emission, observations)
    for frame in frames[1:]:
        alpha = _pieces.lse(alpha[:, None] + move, axis=0) + frame
    return _pieces.lse(alpha)
