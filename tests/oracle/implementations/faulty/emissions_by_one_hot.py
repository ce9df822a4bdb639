"""Log emissions are picked by a one-hot product, where 0 times -inf is NaN."""

import _pieces
import numpy as np

CAUSE = "nan-from-zero"
LOGIC = True


@np.errstate(invalid="ignore")
def log_likelihood(initial, transition, emission, observations):
    frames = np.eye(emission.shape[1])[observations] @ _pieces.log(emission).T
    return _pieces.total(_pieces.log(initial), _pieces.log(transition), frames)
