"""The forward loop ends one step short."""

import _pieces

CAUSE = "last-observation-dropped"
LOGIC = True


def log_likelihood(initial, transition, emission, observations):
    start, move, frames = _pieces.logs(initial, transition, emission, observations)
    alpha = start + frames[0]
    for t in range(1, len(frames) - 1):
        alpha = _pieces.lse(alpha[:, None] + move, axis=0) + frames[t]
    return _pieces.lse(alpha)
