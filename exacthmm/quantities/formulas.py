"""Cell formulas: how a person gets each value from the weights and from other cells."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from exacthmm.core import Problem, Query
from exacthmm.core.engine.chain import Chain, Vector
from exacthmm.quantities.expressions import Cell, Expression, Term, plus, products, times


@dataclass(frozen=True)
class Operands:
    """What the formulas for one step may use. `chain_of` gives the weights of any query."""

    problem: Problem
    query: Query
    chain_of: Callable[[Query], Chain]

    @property
    def t(self) -> int:
        return self.query.t or 0

    @property
    def last(self) -> int:
        return len(self.problem.run(self.query.sequence))

    @property
    def chain(self) -> Chain:
        """From step 0, if there is one."""
        return self.chain_of(self.query)

    def layer(self, t: int) -> int:
        """The position of step `t` in `chain`."""
        return t - 1 + self.chain.length - self.last

    def cell(self, name: str, **qualifiers: Any) -> Cell:
        """A cell for the same sequence and training step."""
        sequence, iteration = self.query.sequence, self.query.iteration
        return Cell(name, Query(**{"sequence": sequence, "iteration": iteration, **qualifiers}))

    def column(self, name: str, t: int, normalized: bool = False) -> list[Cell]:
        states = self.problem.run(self.query.sequence).labels[max(t - 1, 0)].names
        return [self.cell(name, t=t, state=state, normalized=normalized) for state in states]

    def evidence(self, t: int) -> list[list[Expression]]:
        return _as_factors(self.chain.evidence[self.layer(t)])

    def final(self) -> list[list[Expression]]:
        return _as_factors(self.chain.final)

    def arriving(
        self, name: str, combine: Callable[..., Term] = plus, normalized: bool = False
    ) -> list[Expression]:
        """For each vertex, the named table's cells that lead to it, each times its edge."""
        chain, layer = self.chain, self.layer(self.t)
        if layer == 0:
            return list(chain.initial.values)
        matrix = chain.matrices[layer - 1]
        if self.t == 1:  # step 0 is on no path, so even Viterbi sums over it
            edges = zip(*matrix.rows(), strict=True)
            return [plus(*products(chain.initial.values, weights)) for weights in edges]
        before = self.column(name, self.t - 1, normalized)
        return [
            combine(*products([before[source] for source in sources], weights))
            for sources, weights in zip(matrix.sources, matrix.weights, strict=True)
        ]

    def weighed(self, column: Sequence[Expression]) -> list[Term]:
        """Each entry times this step's evidence."""
        return [times(x, *factor) for x, factor in zip(column, self.evidence(self.t), strict=True)]

    def ending(self, name: str) -> list[Term]:
        """The last column of the named table, times the end weights."""
        last = self.column(name, self.last)
        return [times(cell, *factor) for cell, factor in zip(last, self.final(), strict=True)]

    def edges_into(self, t: int) -> list[list[list[Expression]]]:
        """[source][target]: the factors of each edge that enters step `t`, with its evidence."""
        rows, evidence = self.chain.matrices[self.layer(t) - 1].rows(), self.evidence(t)
        return [[[w, *factor] for w, factor in zip(row, evidence, strict=True)] for row in rows]


def _as_factors(vector: Vector) -> list[list[Expression]]:
    """None for a vector of ones: nobody writes down end weights or emissions that are not there."""
    is_absent = all(weight == 1 for weight in vector.values)
    return [[] if is_absent else [weight] for weight in vector.values]


# One step's expressions, shaped like its values. Where there are none, the reason, as text.
Formula = Callable[[Operands], Any]


class Formulas:
    """The usual ways to get a quantity. An answer key prints the `definition`.

    `by_hand` is how a person does it with a calculator, where that is another way.
    """

    def __init__(self, definition: Formula, *others: Formula, by_hand: Formula | None = None):
        self.definition = definition
        self.ways = (definition, *others) if by_hand is None else (by_hand, definition, *others)
