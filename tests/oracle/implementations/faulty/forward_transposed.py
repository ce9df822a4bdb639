"""The forward pass sums along the wrong axis of the transition matrix."""

import _pieces

CAUSE = "transposed-transition"
LOGIC = True


def log_likelihood(initial, transition, emission, observations):
    start, move, frames = _pieces.logs(initial, transition, emission, observations)
    alpha = start + frames[0]
    for frame in frames[1:]:
        alpha = _pieces.lse(alpha + move, axis=1) + frame
    return _pieces.lse(alpha)
