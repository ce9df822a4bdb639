"""The score is right, but the traced path is never put back in time order."""

import _pieces

CAUSE = None
LOGIC = True


def best_path_log_probability(initial, transition, emission, observations):
    return _pieces.best_path_log_probability(initial, transition, emission, observations)


def best_path(initial, transition, emission, observations):
    delta, back = _pieces.viterbi(*_pieces.logs(initial, transition, emission, observations))
    path = [delta[-1].argmax()]
    for pointers in back[:0:-1]:
        path.append(pointers[path[-1]])
    return path
