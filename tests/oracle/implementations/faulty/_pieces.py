"""Correct log-space parts, shared by the faulty implementations."""

import numpy as np

lse = np.logaddexp.reduce


def log(values):
    with np.errstate(divide="ignore"):
        return np.log(values)


def logs(initial, transition, emission, observations):
    """Log start weights, log transitions, and the T x K log emissions of the observations."""
    return log(initial), log(transition), log(emission).T[observations]


def softmax(scores, axis=-1):
    with np.errstate(invalid="ignore"):
        return normalize(np.exp(scores - scores.max(axis=axis, keepdims=True)), axis)


def normalize(counts, axis=-1):
    with np.errstate(invalid="ignore"):
        return counts / counts.sum(axis=axis, keepdims=True)


def forward(start, move, frames):
    rows = [start + frames[0]]
    for frame in frames[1:]:
        rows.append(lse(rows[-1][:, None] + move, axis=0) + frame)
    return np.array(rows)


def backward(move, frames):
    beta = np.zeros_like(frames)
    for t in reversed(range(len(frames) - 1)):
        beta[t] = lse(move + frames[t + 1] + beta[t + 1], axis=1)
    return beta


def total(start, move, frames):
    return lse(forward(start, move, frames)[-1])


def viterbi(start, move, frames):
    """The scores, and the pointers: `back[t, j]` is the best state at t - 1 given j at t."""
    delta, back = np.empty_like(frames), np.zeros(frames.shape, dtype=int)
    delta[0] = start + frames[0]
    for t in range(1, len(frames)):
        candidates = delta[t - 1][:, None] + move
        delta[t], back[t] = candidates.max(axis=0) + frames[t], candidates.argmax(axis=0)
    return delta, back


def trace(back, last):
    path = [int(last)]
    for pointers in back[:0:-1]:
        path.append(int(pointers[path[-1]]))
    return np.array(path[::-1])


def decode(start, move, frames):
    delta, back = viterbi(start, move, frames)
    return trace(back, delta[-1].argmax())


def log_likelihood(initial, transition, emission, observations):
    return total(*logs(initial, transition, emission, observations))


def best_path_log_probability(initial, transition, emission, observations):
    return viterbi(*logs(initial, transition, emission, observations))[0][-1].max()


def log_joints(initial, transition, emission, observations):
    """The logs of the smoothed and pairwise tables, before division by the likelihood."""
    start, move, frames = logs(initial, transition, emission, observations)
    alpha, beta = forward(start, move, frames), backward(move, frames)
    return alpha + beta, alpha[:-1, :, None] + move + (frames + beta)[1:, None, :]


def smoothed(initial, transition, emission, observations):
    return softmax(log_joints(initial, transition, emission, observations)[0])


def counts(initial, transition, emission, sequences):
    """The expected numbers of starts, transitions and emissions."""
    starts, moves, emits = map(np.zeros_like, (initial, transition, emission))
    for observations in sequences:
        states, edges = log_joints(initial, transition, emission, observations)
        gamma = softmax(states)
        starts += gamma[0]
        moves += softmax(edges, axis=(1, 2)).sum(axis=0)
        np.add.at(emits.T, observations, gamma)
    return starts, moves, emits
