"""Neighbouring states are treated as independent given the observations."""

import _pieces

CAUSE = None
LOGIC = True


def pairwise(initial, transition, emission, observations):
    gamma = _pieces.smoothed(initial, transition, emission, observations)
    return gamma[:-1, :, None] * gamma[1:, None, :]
