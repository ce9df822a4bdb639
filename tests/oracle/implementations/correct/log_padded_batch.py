"""Log space over a padded, masked batch, recentred at each step. Zero evidence gives -inf."""

import numpy as np

SKIP = ()


def _pad(sequences):
    lengths = np.array([len(sequence) for sequence in sequences])
    mask = np.arange(lengths.max()) < lengths[:, None]
    symbols = np.zeros(mask.shape, dtype=int)
    symbols[mask] = np.concatenate(sequences)
    return symbols, mask


def _run(plus, initial, transition, emission, sequences):
    symbols, mask = _pad(sequences)
    with np.errstate(divide="ignore"):
        start, move, emit = np.log(initial), np.log(transition), np.log(emission).T
    state = start + emit[symbols[:, 0]]
    offsets = np.zeros(mask.shape)
    for t in range(1, mask.shape[1]):
        stepped = plus.reduce(state[:, :, None] + move, axis=1) + emit[symbols[:, t]]
        state = np.where(mask[:, t, None], stepped, state)
        peak = state.max(axis=1)
        offsets[:, t] = np.where(np.isfinite(peak), peak, 0)
        state -= offsets[:, t, None]
    return offsets.sum(axis=1) + plus.reduce(state, axis=1)


def batch_log_likelihood(initial, transition, emission, sequences):
    return _run(np.logaddexp, initial, transition, emission, sequences)


def log_likelihood(initial, transition, emission, observations):
    return _run(np.logaddexp, initial, transition, emission, [observations])[0]


def best_path_log_probability(initial, transition, emission, observations):
    return _run(np.maximum, initial, transition, emission, [observations])[0]
