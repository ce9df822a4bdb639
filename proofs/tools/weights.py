"""A trellis whose weights are unknowns, and the weight of a path by definition."""

from itertools import pairwise, product
from math import prod
from typing import NamedTuple

from exacthmm.core.engine.chain import Chain, Matrix, Vector
from exacthmm.core.pooled import Pooled


class Weights(NamedTuple):
    """Each step has its own matrix and evidence, so that every HMM is a special case."""

    initial: list
    transitions: list
    evidence: list
    final: list

    @classmethod
    def unknown(cls, widths, variable):
        """One `variable(name)` for every weight of a trellis with layers of these widths."""

        def row(name, width):
            return [variable(f"{name}_{state}") for state in range(width)]

        return cls(
            row("initial", widths[0]),
            [
                [row(f"edge{step}_{source}", targets) for source in range(sources)]
                for step, (sources, targets) in enumerate(pairwise(widths))
            ],
            [row(f"evidence{step}", width) for step, width in enumerate(widths)],
            row("final", widths[-1]),
        )

    def chain(self, sparse=False):
        """As exacthmm stores them. With `sparse`, an edge of weight 0 is left out."""

        def matrix(rows):
            if sparse:
                return Matrix.from_rows(rows)
            columns = list(zip(*rows, strict=True))
            return Matrix(len(rows), [range(len(rows))] * len(columns), columns)

        return Chain(
            Vector(self.initial),
            Pooled.of(map(matrix, self.transitions)),
            Pooled.of(map(Vector, self.evidence)),
            Vector(self.final),
        )

    def prefixes(self, length):
        """Every path through the first `length` layers, with the product of its weights."""
        return {
            path: prod(
                [
                    self.initial[path[0]],
                    *(self.evidence[step][state] for step, state in enumerate(path)),
                    *(self.transitions[step][i][j] for step, (i, j) in enumerate(pairwise(path))),
                ]
            )
            for path in product(*(range(len(row)) for row in self.evidence[:length]))
        }

    def paths(self):
        """Every whole path, with its weight P(z, y)."""
        prefixes = self.prefixes(len(self.evidence))
        return {path: weight * self.final[path[-1]] for path, weight in prefixes.items()}

    def extended(self, weight, source, target):
        """The weight of a prefix that ends in `source`, one step later, in the second layer."""
        return weight * self.transitions[0][source][target] * self.evidence[1][target]


def sizes(states, steps):
    """The layer widths of every square trellis up to so many states and steps."""
    return [[k] * length for k in range(1, states + 1) for length in range(1, steps + 1)]
