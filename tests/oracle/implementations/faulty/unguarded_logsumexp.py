"""Log-sum-exp subtracts a maximum of -inf when a state is unreachable."""

import _pieces
import numpy as np

CAUSE = "nan-from-zero"
LOGIC = True


@np.errstate(invalid="ignore")
def log_likelihood(initial, transition, emission, observations):
    start, move, frames = _pieces.logs(initial, transition, emission, observations)
    alpha = start + frames[0]
    for frame in frames[1:]:
        terms = alpha[:, None] + move
        peak = terms.max(axis=0)
        alpha = peak + np.log(np.exp(terms - peak).sum(axis=0)) + frame
    return _pieces.lse(alpha)
