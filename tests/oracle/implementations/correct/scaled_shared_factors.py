"""Textbook scaling: the backward pass reuses the forward factors. Zero evidence raises."""

import numpy as np

SKIP = ("range",)


def _forward(initial, transition, emission, observations):
    alpha = np.zeros((len(observations), len(initial)))
    scale = np.zeros(len(observations))
    for t, symbol in enumerate(observations):
        alpha[t] = (alpha[t - 1] @ transition if t else initial) * emission[:, symbol]
        if not alpha[t].any():
            raise ZeroDivisionError(f"observation {t} has probability zero")
        scale[t] = 1 / alpha[t].sum()
        alpha[t] *= scale[t]
    return alpha, scale


def _expectations(initial, transition, emission, observations):
    alpha, scale = _forward(initial, transition, emission, observations)
    beta = np.ones_like(alpha)
    xi = np.zeros((len(observations) - 1, *transition.shape))
    for t in reversed(range(len(xi))):
        ahead = emission[:, observations[t + 1]] * beta[t + 1] * scale[t + 1]
        # The scaled beta of an unreachable state is unbounded, and never needed.
        beta[t] = np.where(alpha[t] > 0, transition @ ahead, 0)
        xi[t] = np.outer(alpha[t], ahead) * transition
    return alpha * beta, xi


def log_likelihood(initial, transition, emission, observations):
    return -np.log(_forward(initial, transition, emission, observations)[1]).sum()


def filtered(initial, transition, emission, observations):
    return _forward(initial, transition, emission, observations)[0]


def smoothed(initial, transition, emission, observations):
    return _expectations(initial, transition, emission, observations)[0]


def pairwise(initial, transition, emission, observations):
    return _expectations(initial, transition, emission, observations)[1]


def reestimate(initial, transition, emission, sequences):
    gammas, xis = zip(
        *(_expectations(initial, transition, emission, row) for row in sequences), strict=True
    )
    gamma, symbols = np.concatenate(gammas), np.concatenate(sequences)
    leaving = sum(table[:-1].sum(axis=0) for table in gammas)[:, None]
    visits = gamma.sum(axis=0)[:, None]
    moves = np.concatenate(xis).sum(axis=0)
    emits = np.column_stack([gamma[symbols == m].sum(axis=0) for m in range(emission.shape[1])])
    return (
        np.mean([table[0] for table in gammas], axis=0),
        np.divide(moves, leaving, out=transition.copy(), where=leaving > 0),
        np.divide(emits, visits, out=emission.copy(), where=visits > 0),
    )
