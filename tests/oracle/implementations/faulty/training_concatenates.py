"""Training joins the sequences end to end and forgets their lengths."""

import _pieces
import numpy as np

CAUSE = "sequences-joined"
LOGIC = True


def reestimate(initial, transition, emission, sequences):
    counts = _pieces.counts(initial, transition, emission, [np.concatenate(sequences)])
    return tuple(map(_pieces.normalize, counts))
