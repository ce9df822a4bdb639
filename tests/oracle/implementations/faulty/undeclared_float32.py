"""The forward table is float32, with no DTYPE to say so."""

import _pieces
import numpy as np

CAUSE = "single-precision"
LOGIC = True


def log_likelihood(initial, transition, emission, observations):
    tables = _pieces.logs(initial, transition, emission, observations)
    return float(_pieces.total(*(table.astype(np.float32) for table in tables)))
