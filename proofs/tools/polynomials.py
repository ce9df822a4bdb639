"""Indeterminate weights. Two polynomials with the same coefficients agree for all weights."""

from dataclasses import dataclass

import sympy

from exacthmm import HMM, Trellis
from exacthmm.core.engine.arithmetic import Arithmetic
from exacthmm.core.inputs.labels import Labels
from proofs.tools.weights import Weights


@dataclass(frozen=True, eq=False)
class Quotient:
    """A ratio that is never reduced, and is compared by cross-multiplying."""

    top: object
    bottom: object

    def __eq__(self, other):
        return self.top * other.bottom == other.top * self.bottom

    def __add__(self, other):
        """Only the cells of one column are ever added, and they share their denominator."""
        assert self.bottom == other.bottom
        return Quotient(self.top + other.top, self.bottom)

    def __radd__(self, number):
        return Quotient(self.top + number * self.bottom, self.bottom)


class InRing(Arithmetic):
    """Leaves all the work to sympy's polynomial ring."""

    ordered = False

    def divide(self, numerator, denominator):
        return numerator if denominator == 1 else Quotient(numerator, denominator)


def indeterminates(widths):
    """Weights that are distinct generators of one polynomial ring over the integers."""
    names = []
    Weights.unknown(widths, names.append)
    _, *generators = sympy.ring(names, sympy.ZZ)
    return Weights.unknown(widths, dict(zip(names, generators, strict=True)).get)


def trellis_of(weights):
    """exacthmm's own `Trellis`, with all its methods, on these weights."""
    labels = [Labels(range(len(row)), "state") for row in weights.evidence]
    return Trellis.of_chain(labels, weights.chain(), InRing())


def general_hmm(states, symbols):
    """The most general HMM: in each row, one entry is 1 less the others, which are free."""

    def row(name, size):
        free = sympy.symbols(f"{name}_:{size - 1}")
        return [*free, 1 - sum(free)]

    return HMM(
        row("initial", states),
        [row(f"move{state}", states) for state in range(states)],
        [row(f"emit{state}", symbols) for state in range(states)],
    )


def free_hmm(states, symbols):
    """An HMM in which every entry is a symbol of its own, whatever its row sums to."""
    return HMM(
        sympy.symbols(f"initial:{states}"),
        [sympy.symbols(f"move{state}_:{states}") for state in range(states)],
        [sympy.symbols(f"emit{state}_:{symbols}") for state in range(states)],
        stochastic=False,
    )
