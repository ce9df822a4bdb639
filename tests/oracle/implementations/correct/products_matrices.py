"""Plain products of one matrix per step. Zero evidence gives -inf and NaN."""

from itertools import accumulate

import numpy as np

SKIP = ("long", "range")

quiet = np.errstate(divide="ignore", invalid="ignore")


def _messages(initial, transition, emission, observations):
    steps = np.einsum("ij,jt->tij", transition, emission[:, observations[1:]])
    alpha = list(accumulate(steps, np.dot, initial=initial * emission[:, observations[0]]))
    beta = list(accumulate(steps[::-1], lambda v, step: step @ v, initial=np.ones(len(initial))))
    return np.array(alpha), steps, np.array(beta[::-1])


@quiet
def log_likelihood(initial, transition, emission, observations):
    return np.log(_messages(initial, transition, emission, observations)[0][-1].sum())


@quiet
def filtered(initial, transition, emission, observations):
    alpha, _, _ = _messages(initial, transition, emission, observations)
    return (alpha.T / alpha.sum(axis=1)).T


@quiet
def smoothed(initial, transition, emission, observations):
    alpha, _, beta = _messages(initial, transition, emission, observations)
    return alpha / alpha[-1].sum() * beta


@quiet
def pairwise(initial, transition, emission, observations):
    alpha, steps, beta = _messages(initial, transition, emission, observations)
    return np.einsum("ti,tij,tj->tij", alpha[:-1] / alpha[-1].sum(), steps, beta[1:])


@quiet
def reestimate(initial, transition, emission, sequences):
    runs = [(initial, transition, emission, row) for row in sequences]
    first = sum(smoothed(*run)[0] for run in runs) / len(runs)
    moves = sum(pairwise(*run).sum(axis=0) for run in runs)
    emits = sum(smoothed(*run).T @ np.eye(emission.shape[1])[run[3]] for run in runs)
    return first, moves / moves.sum(axis=1)[:, None], emits / emits.sum(axis=1)[:, None]
