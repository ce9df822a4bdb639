"""Baum-Welch hands back the initial distribution that it was given."""

import _pieces

CAUSE = "initial-not-reestimated"
LOGIC = True


def reestimate(initial, transition, emission, sequences):
    _, moves, emits = _pieces.counts(initial, transition, emission, sequences)
    return initial, _pieces.normalize(moves), _pieces.normalize(emits)
