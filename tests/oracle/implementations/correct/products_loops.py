"""Plain products in pure Python, summed from the last state down.

Viterbi carries whole paths, and stays in its state on a tie. Zero evidence raises in `math.log`.
"""

import math

SKIP = ("long", "range")


def _survivor(initial, transition, emission, observations):
    move, emit = transition.tolist(), emission.tolist()
    states = range(len(initial))
    survivors = [(float(initial[s]) * emit[s][observations[0]], (s, None)) for s in states]
    for symbol in observations[1:]:
        extended = []
        for s in states:
            best = s
            for r in states:
                if survivors[r][0] * move[r][s] > survivors[best][0] * move[best][s]:
                    best = r
            probability, trail = survivors[best]
            extended.append((probability * move[best][s] * emit[s][symbol], (s, trail)))
        survivors = extended
    return max(survivors, key=lambda survivor: survivor[0])


def best_path(initial, transition, emission, observations):
    _, trail = _survivor(initial, transition, emission, observations)
    path = []
    while trail:
        state, trail = trail
        path.append(state)
    return path[::-1]


def best_path_log_probability(initial, transition, emission, observations):
    return math.log(_survivor(initial, transition, emission, observations)[0])


def log_likelihood(initial, transition, emission, observations):
    move, emit = transition.tolist(), emission.tolist()
    states = range(len(initial))
    alpha = [float(initial[s]) * emit[s][observations[0]] for s in states]
    for symbol in observations[1:]:
        alpha = [
            sum(alpha[r] * move[r][s] * emit[s][symbol] for r in reversed(states)) for s in states
        ]
    return math.log(sum(reversed(alpha)))
