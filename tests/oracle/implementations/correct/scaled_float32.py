"""A float32 predict-update filter, smoothed through reversed transitions with no beta table.

Zero evidence gives -inf and NaN, and an unvisited row is re-estimated as uniform.
"""

import numpy as np

DTYPE = "float32"
SKIP = ("range",)


def _filter(initial, transition, emission, observations):
    belief, move, emit = (np.asarray(x, np.float32) for x in (initial, transition, emission))
    beliefs = np.full((len(observations), len(belief)), np.nan, np.float32)
    total = np.float32(0)
    for t, symbol in enumerate(observations):
        joint = belief * emit[:, symbol]
        evidence = joint.sum()
        if evidence == 0:
            return beliefs, -np.inf
        total += np.log(evidence)
        beliefs[t] = joint / evidence
        belief = beliefs[t] @ move
    return beliefs, total


def _smooth(initial, transition, emission, observations):
    gamma, _ = _filter(initial, transition, emission, observations)
    xi = gamma[:-1, :, None] * np.asarray(transition, np.float32)
    for t in range(len(xi) - 1, -1, -1):
        predicted = xi[t].sum(axis=0)
        xi[t] = xi[t] / np.where(predicted == 0, 1, predicted) * gamma[t + 1]
        gamma[t] = xi[t].sum(axis=1)
    return gamma, xi


def _rows(counts):
    counts = np.where(counts.sum(axis=-1, keepdims=True) == 0, 1, counts)
    return counts / counts.sum(axis=-1, keepdims=True)


def log_likelihood(initial, transition, emission, observations):
    return _filter(initial, transition, emission, observations)[1]


def filtered(initial, transition, emission, observations):
    return _filter(initial, transition, emission, observations)[0]


def smoothed(initial, transition, emission, observations):
    return _smooth(initial, transition, emission, observations)[0]


def pairwise(initial, transition, emission, observations):
    return _smooth(initial, transition, emission, observations)[1]


def reestimate(initial, transition, emission, sequences):
    starts = moves = emits = 0
    for observations in sequences:
        gamma, xi = _smooth(initial, transition, emission, observations)
        one_hot = np.asarray(observations)[:, None] == np.arange(emission.shape[1])
        starts, moves, emits = starts + gamma[0], moves + xi.sum(axis=0), emits + gamma.T @ one_hot
    return _rows(starts), _rows(moves), _rows(emits)
