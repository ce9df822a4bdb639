"""Which numbers a person combines to get each cell, given the cells computed before it.

Nothing is evaluated here: operands and results alike come from the engine.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

from exacthmm.core.engine.chain import Vector
from exacthmm.core.engine.computation import Form
from exacthmm.core.models.run import Run
from exacthmm.core.models.trellis import Trellis
from exacthmm.core.problem import Problem, Query
from exacthmm.quantities import Quantity
from exacthmm.render.notation import Operation, largest, over, plus, times


@dataclass(frozen=True)
class Cell:
    """One cell, with the weights and the earlier cells around it. `form` is that of the latter."""

    problem: Problem
    quantity: Quantity
    query: Query
    form: Form

    @cached_property
    def run(self) -> Trellis:
        """For a cell that touches step 0, the trellis that starts there."""
        run = self.problem.after(self.query.iteration).run(self.query.sequence)
        return run.from_prior if self._touches_the_prior and isinstance(run, Run) else run

    @property
    def _touches_the_prior(self) -> bool:
        return self.query.t == self.quantity.first_step - 1

    @property
    def t(self) -> int:
        return (self.query.t or 0) + self._touches_the_prior

    def position(self, axis: str) -> int:
        labels = self.quantity.labels(self.problem, self.query, axis)
        return labels.index(getattr(self.query, axis), (axis,))

    def row(self, name: str, t: int) -> Sequence[Any]:
        return getattr(self.run, name)(t, **self.form)  # type: ignore[no-any-return]

    def evidence(self, t: int, state: int) -> list[Any]:
        return _unless_ones(self.run.chain.evidence[t - 1], state)

    def final(self, state: int) -> list[Any]:
        return _unless_ones(self.run.chain.final, state)

    def arrivals(self, name: str) -> dict[int, Operation]:
        """For each predecessor, its cell of the named table times its edge into this vertex."""
        matrix, state = self.run.chain.matrices[self.t - 2], self.position("state")
        before = self.row(name, self.t - 1)
        edges = zip(matrix.sources[state], matrix.weights[state], strict=True)
        return {source: times(before[source], weight) for source, weight in edges}

    def likelihood(self) -> Any:
        return self.run.likelihood(**self.form)


def _unless_ones(vector: Vector, state: int) -> list[Any]:
    """The factor, if any: nobody writes down end weights or emissions that the model lacks."""
    return [] if all(weight == 1 for weight in vector.values) else [vector.values[state]]


def _arriving(cell: Cell, name: str, combine: Callable[..., Operation]) -> Any:
    if cell.t > 1:
        return combine(*cell.arrivals(name).values())
    run, state = cell.run, cell.position("state")
    if isinstance(run, Run) and run.model.has_prior:
        edges = zip(run.model.start, run.model.transition, strict=True)
        return plus(*(times(prior, row[state]) for prior, row in edges))
    return run.chain.initial.values[state]


def _recurring(name: str, combine: Callable[..., Operation]) -> Callable[[Cell], Any]:
    return lambda cell: times(
        _arriving(cell, name, combine), *cell.evidence(cell.t, cell.position("state"))
    )


def _backward(cell: Cell) -> Any:
    chain, t, state = cell.run.chain, cell.t, cell.position("state")
    if t == chain.length:
        return chain.final.values[state]
    matrix, after = chain.matrices[t - 1].transposed(), cell.row("backward", t + 1)
    edges = zip(matrix.sources[state], matrix.weights[state], strict=True)
    return plus(*(times(weight, *cell.evidence(t + 1, to), after[to]) for to, weight in edges))


def share(cell: Cell, name: str) -> Operation:
    """The cell of the named table over the sum of its step."""
    row = cell.row(name, cell.t)
    return over(row[cell.position("state")], plus(*row))


def _smoothed(cell: Cell) -> Operation:
    both = (cell.row(name, cell.t)[cell.position("state")] for name in ("forward", "backward"))
    return over(times(*both), cell.likelihood())


def _edge(cell: Cell, into: int) -> list[Any]:
    source, target = cell.position("state"), cell.position("to")
    return [cell.run.chain.matrices[into - 2].weight(source, target), *cell.evidence(into, target)]


def _pairwise(cell: Cell) -> Operation:
    before = cell.row("forward", cell.t)[cell.position("state")]
    after = cell.row("backward", cell.t + 1)[cell.position("to")]
    return over(times(before, *_edge(cell, cell.t + 1), after), cell.likelihood())


def _ending(cell: Cell, name: str) -> list[Operation]:
    last = cell.row(name, len(cell.run))
    return [times(value, *cell.final(state)) for state, value in enumerate(last)]


def _likelihood(cell: Cell) -> Operation:
    problem, query = cell.problem, cell.query
    if query.t is not None:
        return plus(*cell.row("forward", cell.t))
    if query.sequence is None and len(problem.runs) > 1:
        return times(*(run.likelihood(**cell.form) for run in problem.after(query.iteration).runs))
    return plus(*_ending(cell, "forward"))


def _scale_factor(cell: Cell) -> Any:
    if cell.t == 1:
        return plus(*cell.row("forward", 1))
    return over(*(cell.run.likelihood(t, **cell.form) for t in (cell.t, cell.t - 1)))


def _along_path(cell: Cell, moves: bool = True, emissions: bool = True) -> Operation:
    chain, path = cell.run.chain, cell.run.positions(cell.query.path)
    edges = (m.weight(*edge) for m, edge in zip(chain.matrices, pairwise(path), strict=True))
    factors = []
    for t, weight in enumerate([chain.initial.values[path[0]], *edges], start=1):
        factors += [weight] * moves + cell.evidence(t, path[t - 1]) * emissions
    return times(*factors, *cell.final(path[-1]) * moves)


DERIVATIONS: dict[str, Callable[[Cell], Any]] = {
    "likelihood": _likelihood,
    "prefix_likelihood": _likelihood,
    "scale_factor": _scale_factor,
    "forward": _recurring("forward", plus),
    "backward": _backward,
    "viterbi": _recurring("viterbi", largest),
    "filtered": lambda cell: share(cell, "forward"),
    "predicted": lambda cell: _arriving(cell, "filtered", plus),
    "unnormalized_filtered": _recurring("filtered", plus),
    "smoothed": _smoothed,
    "pairwise": _pairwise,
    "edge_weight": lambda cell: times(*_edge(cell, cell.t)),
    "best_path_probability": lambda cell: largest(*_ending(cell, "viterbi")),
    "best_path_posterior": lambda cell: over(
        cell.run.best_path_probability(**cell.form), cell.likelihood()
    ),
    "path_probability": _along_path,
    "path_posterior": lambda cell: over(_along_path(cell), cell.likelihood()),
    "path_prior": lambda cell: _along_path(cell, emissions=False),
    "observations_given_path": lambda cell: _along_path(cell, moves=False),
}
