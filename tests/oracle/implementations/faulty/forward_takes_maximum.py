"""The forward pass was copied from Viterbi and kept its maximum."""

import _pieces

CAUSE = "max-for-sum"
LOGIC = True


def log_likelihood(initial, transition, emission, observations):
    return _pieces.best_path_log_probability(initial, transition, emission, observations)
