"""The belief is not reset between the sequences of a batch."""

import _pieces

CAUSE = "sequences-joined"
LOGIC = True


def batch_log_likelihood(initial, transition, emission, sequences):
    start, move, emit = map(_pieces.log, (initial, transition, emission.T))
    scores = []
    for observations in sequences:
        alpha = _pieces.forward(start, move, emit[observations])[-1]
        scores.append(_pieces.lse(alpha))
        start = _pieces.lse(_pieces.log(_pieces.softmax(alpha))[:, None] + move, axis=0)
    return scores
