"""The loop counts from 0 over the later steps, so each emits the symbol before its own."""

import _pieces

CAUSE = "emission-shifted"
LOGIC = True


def log_likelihood(initial, transition, emission, observations):
    start, move, frames = _pieces.logs(initial, transition, emission, observations)
    alpha = start + frames[0]
    for t in range(len(frames) - 1):
        alpha = _pieces.lse(alpha[:, None] + move, axis=0) + frames[t]
    return _pieces.lse(alpha)
