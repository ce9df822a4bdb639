"""The emission update loops over K symbols where there are M."""

import _pieces
import numpy as np

CAUSE = None
LOGIC = True


def reestimate(initial, transition, emission, sequences):
    starts, moves, emits = _pieces.counts(initial, transition, emission, sequences)
    updated = np.zeros_like(emission)
    for symbol in range(len(emission)):
        updated[:, symbol] = _pieces.normalize(emits)[:, symbol]
    return _pieces.normalize(starts), _pieces.normalize(moves), updated
