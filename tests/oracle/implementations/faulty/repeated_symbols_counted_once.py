"""Fancy-indexed `+=` keeps only the last occurrence of a repeated symbol."""

import _pieces
import numpy as np

CAUSE = None
LOGIC = True


def reestimate(initial, transition, emission, sequences):
    starts, moves, _ = _pieces.counts(initial, transition, emission, sequences)
    emits = np.zeros_like(emission)
    for observations in sequences:
        emits[:, observations] += _pieces.smoothed(initial, transition, emission, observations).T
    return tuple(map(_pieces.normalize, (starts, moves, emits)))
