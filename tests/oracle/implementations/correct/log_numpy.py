"""Vectorised float64 log space. First state wins ties; zero evidence gives -inf and NaN."""

import numpy as np

SKIP = ()

lse = np.logaddexp.reduce
quiet = np.errstate(divide="ignore", invalid="ignore")


@quiet
def _logs(initial, transition, emission, observations):
    return np.log(initial), np.log(transition), np.log(emission)[:, observations].T


def _forward(start, move, frames):
    alpha = np.empty_like(frames)
    alpha[0] = start + frames[0]
    for t in range(1, len(frames)):
        alpha[t] = lse(alpha[t - 1][:, None] + move, axis=0) + frames[t]
    return alpha


def _backward(move, frames):
    beta = np.zeros_like(frames)
    for t in range(len(frames) - 2, -1, -1):
        beta[t] = lse(move + frames[t + 1] + beta[t + 1], axis=1)
    return beta


def _viterbi(start, move, frames):
    score, pointers = start + frames[0], []
    for frame in frames[1:]:
        candidates = score[:, None] + move
        pointers.append(candidates.argmax(axis=0))
        score = candidates.max(axis=0) + frame
    path = [score.argmax()]
    for back in reversed(pointers):
        path.append(back[path[-1]])
    return score.max(), np.array(path[::-1])


def log_likelihood(initial, transition, emission, observations):
    return lse(_forward(*_logs(initial, transition, emission, observations))[-1])


def best_path(initial, transition, emission, observations):
    return _viterbi(*_logs(initial, transition, emission, observations))[1]


def best_path_log_probability(initial, transition, emission, observations):
    return _viterbi(*_logs(initial, transition, emission, observations))[0]


@quiet
def filtered(initial, transition, emission, observations):
    alpha = _forward(*_logs(initial, transition, emission, observations))
    return np.exp(alpha - lse(alpha, axis=1, keepdims=True))


@quiet
def smoothed(initial, transition, emission, observations):
    start, move, frames = _logs(initial, transition, emission, observations)
    alpha = _forward(start, move, frames)
    return np.exp(alpha + _backward(move, frames) - lse(alpha[-1]))


@quiet
def pairwise(initial, transition, emission, observations):
    start, move, frames = _logs(initial, transition, emission, observations)
    alpha = _forward(start, move, frames)
    ahead = frames + _backward(move, frames)
    return np.exp(alpha[:-1, :, None] + move + ahead[1:, None, :] - lse(alpha[-1]))


def batch_log_likelihood(initial, transition, emission, sequences):
    return np.array([log_likelihood(initial, transition, emission, row) for row in sequences])


@quiet
def reestimate(initial, transition, emission, sequences):
    starts, moves, emits = (np.zeros_like(table) for table in (initial, transition, emission))
    for observations in sequences:
        gamma = smoothed(initial, transition, emission, observations)
        starts += gamma[0]
        moves += pairwise(initial, transition, emission, observations).sum(axis=0)
        np.add.at(emits.T, observations, gamma)
    return tuple(table / table.sum(axis=-1, keepdims=True) for table in (starts, moves, emits))
