"""Float32 log space with a max-shifted log-sum-exp, a softmax per step and no backpointers."""

import numpy as np

DTYPE = "float32"
SKIP = ()


def _log(values):
    with np.errstate(divide="ignore"):
        return np.log(np.asarray(values, dtype=np.float32))


def _logsumexp(values, axis):
    peak = values.max(axis=axis, keepdims=True)
    peak[np.isneginf(peak)] = 0
    return _log(np.exp(values - peak).sum(axis=axis)) + peak.squeeze(axis)


def _softmax(values, axis):
    with np.errstate(invalid="ignore"):
        weights = np.exp(values - values.max(axis=axis, keepdims=True))
        return weights / weights.sum(axis=axis, keepdims=True)


def _sweep(combine, initial, transition, emission, observations):
    into, emit = _log(transition).T, _log(emission).T
    rows = [_log(initial) + emit[observations[0]]]
    for symbol in observations[1:]:
        rows.append(emit[symbol] + combine(into + rows[-1], axis=1))
    return np.stack(rows)


def _future(transition, emission, observations):
    move, emit = _log(transition), _log(emission).T
    rows = [np.zeros(len(move), dtype=np.float32)]
    for symbol in observations[:0:-1]:
        rows.append(_logsumexp(move + (emit[symbol] + rows[-1]), axis=1))
    return np.stack(rows[::-1])


def log_likelihood(initial, transition, emission, observations):
    return float(
        _logsumexp(_sweep(_logsumexp, initial, transition, emission, observations), axis=1)[-1]
    )


def best_path_log_probability(initial, transition, emission, observations):
    return float(_sweep(np.max, initial, transition, emission, observations)[-1].max())


def best_path(initial, transition, emission, observations):
    delta, move = _sweep(np.max, initial, transition, emission, observations), _log(transition)
    path = np.full(len(delta), delta[-1].argmax(), dtype=np.int32)
    for t in reversed(range(len(delta) - 1)):
        path[t] = (delta[t] + move[:, path[t + 1]]).argmax()
    return path


def filtered(initial, transition, emission, observations):
    return _softmax(_sweep(_logsumexp, initial, transition, emission, observations), axis=1)


def smoothed(initial, transition, emission, observations):
    past = _sweep(_logsumexp, initial, transition, emission, observations)
    return _softmax(past + _future(transition, emission, observations), axis=1)


def pairwise(initial, transition, emission, observations):
    past = _sweep(_logsumexp, initial, transition, emission, observations)
    future = _future(transition, emission, observations) + _log(emission).T[observations]
    return _softmax(past[:-1, :, None] + _log(transition) + future[1:, None, :], axis=(1, 2))
