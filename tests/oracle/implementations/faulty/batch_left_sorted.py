"""The batch is sorted by length, and the results are not put back in order."""

import _pieces

CAUSE = None
LOGIC = True


def batch_log_likelihood(initial, transition, emission, sequences):
    longest_first = sorted(sequences, key=len, reverse=True)
    return [_pieces.log_likelihood(initial, transition, emission, row) for row in longest_first]
