"""The traceback recurses once a step, and overflows the stack on long sequences."""

import _pieces

CAUSE = None
LOGIC = False


def best_path(initial, transition, emission, observations):
    delta, back = _pieces.viterbi(*_pieces.logs(initial, transition, emission, observations))

    def ending_in(t, state):
        return [*ending_in(t - 1, back[t, state]), state] if t else [state]

    return ending_in(len(observations) - 1, delta[-1].argmax())
