"""Scores in bits, with the likelihood taken from the backward pass. Zero evidence gives None."""

import numpy as np

LOG_BASE = 2
SKIP = ()


def _bits(*tables):
    with np.errstate(divide="ignore"):
        return [np.log2(table) for table in tables]


def _suffixes(move, emit, observations):
    beta = np.zeros((len(move), len(observations)))
    for t in range(len(observations) - 1, 0, -1):
        beta[:, t - 1] = np.logaddexp2.reduce(move + emit[:, observations[t]] + beta[:, t], axis=1)
    return beta


def _decode(initial, transition, emission, observations):
    start, move, emit = _bits(initial, transition, emission)
    score = start + emit[:, observations[0]]
    back = np.zeros((len(observations), len(start)), dtype=int)
    for t in range(1, len(observations)):
        edges = score[:, None] + (move + emit[:, observations[t]])
        back[t], score = edges.argmax(axis=0), edges.max(axis=0)
    path = np.full(len(observations), score.argmax())
    for t in range(len(observations) - 1, 0, -1):
        path[t - 1] = back[t, path[t]]
    return score.max(), path


def log_likelihood(initial, transition, emission, observations):
    start, move, emit = _bits(initial, transition, emission)
    beta = _suffixes(move, emit, observations)
    return np.logaddexp2.reduce(start + emit[:, observations[0]] + beta[:, 0])


def batch_log_likelihood(initial, transition, emission, sequences):
    return [log_likelihood(initial, transition, emission, sequence) for sequence in sequences]


def best_path(initial, transition, emission, observations):
    score, path = _decode(initial, transition, emission, observations)
    return path if np.isfinite(score) else None


def best_path_log_probability(initial, transition, emission, observations):
    return _decode(initial, transition, emission, observations)[0]


def smoothed(initial, transition, emission, observations):
    predicted, move, emit = _bits(initial, transition, emission)
    joint = _suffixes(move, emit, observations)
    for t, symbol in enumerate(observations):
        alpha = predicted + emit[:, symbol]
        joint[:, t] += alpha
        predicted = np.logaddexp2.reduce(move.T + alpha, axis=1)
    evidence = np.logaddexp2.reduce(joint, axis=0)
    return None if np.isneginf(evidence).any() else np.exp2(joint - evidence).T
