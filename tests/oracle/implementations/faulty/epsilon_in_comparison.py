"""A state must beat an earlier one by 1e-6 to displace it, so near ties go wrong."""

import _pieces

CAUSE = None
LOGIC = True


def _argmax(scores):
    best = 0
    for state, score in enumerate(scores):
        if score > scores[best] + 1e-6:
            best = state
    return best


def best_path(initial, transition, emission, observations):
    start, move, frames = _pieces.logs(initial, transition, emission, observations)
    delta, _ = _pieces.viterbi(start, move, frames)
    path = [_argmax(delta[-1])]
    for row in delta[-2::-1]:
        path.append(_argmax(row + move[:, path[-1]]))
    return path[::-1]
