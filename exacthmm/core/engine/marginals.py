"""Forward x backward: the weight of the paths through each vertex, edge and parameter."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import mul

from exacthmm.core.engine import recurrence, sums
from exacthmm.core.engine.arithmetic import Arithmetic
from exacthmm.core.engine.chain import Chain, Matrix, Weight
from exacthmm.core.engine.fast import products
from exacthmm.core.engine.recurrence import Column, Propagate, sweep, weigh
from exacthmm.core.engine.semirings import SUM_PRODUCT, Semiring
from exacthmm.core.pooled import Item, Pooled


@dataclass
class Passes:
    """Both passes over a chain, held whole. A mistake may run the second on another chain."""

    semiring: Semiring[Weight]
    chain: Chain
    backward_on: Chain | None = None
    propagate: Propagate = recurrence.propagate

    @cached_property
    def forward(self) -> list[Column]:
        return [column for _, column in sweep(self.semiring, self.chain, self.propagate)]

    @cached_property
    def backward(self) -> list[tuple[Column, Column]]:
        """Each step's column, without its evidence and with it."""
        mirror = (self.backward_on or self.chain).reversed()
        return list(sweep(self.semiring, mirror, self.propagate))[::-1]

    def through_vertices(self, start: int = 0, stop: int | None = None) -> list[Column]:
        both = zip(self.forward[start:stop], self.backward[start:stop], strict=True)
        return [weigh(self.semiring, behind, ahead) for behind, (ahead, _) in both]

    def through_edges(self, chain: Chain, step: int) -> Column:
        """For the edges of `chain` that leave a step, flattened row by row."""
        onward = weigh(self.semiring, self.backward[step + 1][0], chain.evidence[step + 1].values)
        return sums.edge_masses(self.forward[step], chain.matrices[step], onward)


def weighted_uses(
    arithmetic: Arithmetic, chain: Chain, origins: Chain
) -> tuple[dict[Hashable, Weight], Weight]:
    """For each parameter, the sum over paths of weight x uses; and the sum of the weights.

    Their ratio is the expected count, which is also d ln P(y) / d ln parameter. `origins` is the
    same chain with the name of a parameter in place of each weight.
    """
    propagate = products.propagator(arithmetic) if chain.length > 8 else recurrence.propagate
    passes = Passes(SUM_PRODUCT, products.on_flint(arithmetic, chain), propagate=propagate)
    visits = passes.through_vertices()
    uses: dict[Hashable, Weight] = defaultdict(int)
    stops = weigh(SUM_PRODUCT, passes.forward[-1], chain.final.values)
    for origin, mass in zip(origins.final.values, stops, strict=True):
        uses[origin] += mass
    for vector, steps in ((origins.initial, [0]), *_occurrences(origins.evidence)):
        masses = map(sum, zip(*map(visits.__getitem__, steps), strict=True))
        for origin, mass in zip(vector.values, masses, strict=True):
            uses[origin] += mass

    def count(matrix: Matrix, names: Matrix, steps: Sequence[int], ahead: int) -> None:
        leaving = list(zip(*(passes.forward[step] for step in steps), strict=True))
        entering = list(zip(*(passes.backward[step + ahead][1] for step in steps), strict=True))
        for source, target, edge in matrix.edges():
            mass = edge * sum(map(mul, leaving[source], entering[target]))
            uses[names.rows()[source][target]] += mass

    for matrix, steps in _occurrences(chain.matrices):
        count(matrix, origins.matrices[steps[0]], steps, ahead=1)
    if (inner := chain.evidence[0].inner) and (names := origins.evidence[0].inner):
        count(inner.edges, names.edges, range(chain.length), ahead=0)
    return uses, sum(stops)


def _occurrences(pool: Pooled[Item]) -> Iterator[tuple[Item, list[int]]]:
    steps = defaultdict(list)
    for step, key in enumerate(pool.order):
        steps[key].append(step)
    return ((pool.distinct[key], at) for key, at in steps.items())
