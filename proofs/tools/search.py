"""Every small model whose probabilities are multiples of one unit fraction."""

from fractions import Fraction
from itertools import product

from exacthmm import HMM


def rows(size, denominator):
    """Every distribution over `size` outcomes in multiples of 1 / `denominator`."""
    counts = product(range(denominator + 1), repeat=size)
    return [
        tuple(Fraction(n, denominator) for n in row) for row in counts if sum(row) == denominator
    ]


def two_step_runs(states, denominator):
    """Every HMM of so many states, with two observations of positive likelihood.

    Three reductions lose nothing. The two observations are equal or not, and all other symbols can
    be merged into a third. States can be relabelled so that the start is in descending order. A
    state in which the chain cannot start is never left, so one row serves for it.
    """
    moves = rows(states, denominator)
    for initial in (row for row in moves if list(row) == sorted(row, reverse=True)):
        for transition in product(*(moves if weight else moves[:1] for weight in initial)):
            for observations, symbols in (([0, 0], 2), ([0, 1], 3)):
                for emission in product(rows(symbols, denominator), repeat=states):
                    run = HMM(initial, transition, emission).observe(observations)
                    if run.likelihood() > 0:
                        yield run


def has_unique_modes(run):
    return all(len(tied) == 1 for tied in run.modes())
