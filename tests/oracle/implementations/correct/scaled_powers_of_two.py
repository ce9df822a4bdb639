"""Scaling by exact powers of two, in Viterbi too. The last state wins ties."""

import math

import numpy as np

SKIP = ("range",)


def _sweep(combine, initial, transition, emission, observations):
    rows, exponent, arriving = [], 0, initial
    for symbol in observations:
        weights = arriving * emission[:, symbol]
        shift = math.frexp(weights.max())[1]
        exponent += shift
        rows.append(np.ldexp(weights, -shift))
        arriving = combine(transition.T * rows[-1], axis=1)
    total = combine(rows[-1])
    return np.array(rows), math.log(total) + exponent * math.log(2) if total else -math.inf


def _last_argmax(values):
    return int(np.flatnonzero(values == values.max())[-1])


def log_likelihood(initial, transition, emission, observations):
    return _sweep(np.sum, initial, transition, emission, observations)[1]


def batch_log_likelihood(initial, transition, emission, sequences):
    return [_sweep(np.sum, initial, transition, emission, row)[1] for row in sequences]


def best_path_log_probability(initial, transition, emission, observations):
    return _sweep(np.max, initial, transition, emission, observations)[1]


def best_path(initial, transition, emission, observations):
    rows, _ = _sweep(np.max, initial, transition, emission, observations)
    path = [_last_argmax(rows[-1])]
    for row in rows[-2::-1]:
        path.append(_last_argmax(row * transition[:, path[-1]]))
    return path[::-1]


def filtered(initial, transition, emission, observations):
    rows, _ = _sweep(np.sum, initial, transition, emission, observations)
    with np.errstate(invalid="ignore"):
        return rows / rows.sum(axis=1)[:, None]
