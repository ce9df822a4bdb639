"""Short sequences are padded with symbol 0, and the padding is scored."""

import _pieces
import numpy as np

CAUSE = "padding-counted"
LOGIC = True


def batch_log_likelihood(initial, transition, emission, sequences):
    width = max(map(len, sequences))
    padded = [np.pad(row, (0, width - len(row))) for row in sequences]
    return [_pieces.log_likelihood(initial, transition, emission, row) for row in padded]
