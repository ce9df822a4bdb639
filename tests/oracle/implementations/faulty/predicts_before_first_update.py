"""The filter predicts before every update, the first included."""

import _pieces

CAUSE = "extra-first-transition"
LOGIC = True


def log_likelihood(initial, transition, emission, observations):
    belief, move, frames = _pieces.logs(initial, transition, emission, observations)
    for frame in frames:
        belief = _pieces.lse(belief[:, None] + move, axis=0) + frame
    return _pieces.lse(belief)
