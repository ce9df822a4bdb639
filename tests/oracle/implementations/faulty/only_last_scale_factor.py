"""Each step's scale factor overwrites the total instead of adding to it."""

import numpy as np

CAUSE = "scale-factors-lost"
LOGIC = True


def log_likelihood(initial, transition, emission, observations):
    belief = initial
    for symbol in observations:
        joint = belief * emission[:, symbol]
        if not joint.any():
            return -np.inf
        total = np.log(joint.sum())
        belief = joint / joint.sum() @ transition
    return total
