"""The path is the leader of each Viterbi column; the pointers go unused."""

import _pieces

CAUSE = "no-traceback"
LOGIC = True


def best_path(initial, transition, emission, observations):
    delta, _ = _pieces.viterbi(*_pieces.logs(initial, transition, emission, observations))
    return delta.argmax(axis=1)
