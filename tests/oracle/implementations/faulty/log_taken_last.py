"""The forward pass multiplies plain probabilities, which reach zero on long sequences."""

import _pieces

CAUSE = "underflow"
LOGIC = False


def log_likelihood(initial, transition, emission, observations):
    alpha = initial * emission[:, observations[0]]
    for symbol in observations[1:]:
        alpha = alpha @ transition * emission[:, symbol]
    return _pieces.log(alpha.sum())
