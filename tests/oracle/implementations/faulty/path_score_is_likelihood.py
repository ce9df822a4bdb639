"""The score reported for the best path sums over all paths."""

import _pieces

CAUSE = "sum-for-max"
LOGIC = True


def best_path_log_probability(initial, transition, emission, observations):
    return _pieces.log_likelihood(initial, transition, emission, observations)
