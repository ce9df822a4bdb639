"""Best paths: finding every one of them, exactly."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from exacthmm.core.engine import sums
from exacthmm.core.engine.arithmetic import INTEGERS, Arithmetic
from exacthmm.core.engine.chain import Chain, Matrix, Path, Pooled, Vector, Weight
from exacthmm.core.engine.recurrence import Column, enter, propagate, weigh
from exacthmm.core.engine.semirings import MAX_PRODUCT
from exacthmm.core.progress import tracked

Pointers = tuple[tuple[int, ...], ...]  # for each vertex of a layer, its maximising predecessors

_SMALL_WORK = 4_000  # edges x steps that are quicker to relax exactly than to prune
_REMEMBERED_COLUMNS = 4_096
_COLUMN = object()


@dataclass(frozen=True)
class Optima:
    """Every best path, as the graph of maximising predecessors.

    After pruning, the graph covers only the steps in `contested`, each with the states still in
    the running there, and `settled` gives the state at every other step.
    """

    pointers: Sequence[Pointers]
    ends: Sequence[int]
    settled: Path = ()
    contested: Sequence[tuple[int, Sequence[int]]] = field(default=())

    def first(self) -> Path:
        """The first best final state, then the first maximising predecessor at every step."""
        state = self.ends[0]
        backwards = [state] + [state := choices[state][0] for choices in reversed(self.pointers)]
        return self._whole(backwards)

    def __iter__(self) -> Iterator[Path]:
        """Every best path, lazily, starting with `first()`."""
        backwards: list[int] = []
        untried = [iter(self.ends)]
        while untried:
            del backwards[len(untried) - 1 :]
            if (state := next(untried[-1], None)) is None:
                untried.pop()
                continue
            backwards.append(state)
            if len(backwards) > len(self.pointers):
                yield self._whole(backwards)
            else:
                untried.append(iter(self.pointers[-len(backwards)][state]))

    def count(self) -> int:
        """How many there are: the sum over the graph's paths, with every edge weighing 1."""
        pointers = Pooled.of(self.pointers)
        layers = pointers.distinct.values()
        named = [*self.ends, *(state for layer in layers for tied in layer for state in tied)]
        width = max([max(named, default=0) + 1, *map(len, layers)])

        def edges(layer: Pointers) -> Matrix:
            padded = layer + ((),) * (width - len(layer))
            return Matrix(width, padded, [[1] * len(sources) for sources in padded])

        ones = Vector([1] * width)
        ends = Vector([int(state in self.ends) for state in range(width)])
        graph = Chain(ones, pointers.map(edges), Pooled.repeated(ones, len(pointers) + 1), ends)
        return int(sums.total(INTEGERS, graph))

    def _whole(self, backwards: list[int]) -> Path:
        if not self.settled:
            return backwards[::-1]
        path = list(self.settled)
        for (step, states), choice in zip(self.contested, reversed(backwards), strict=True):
            path[step] = states[choice]
        return path


def maximisers(values: Column) -> tuple[int, ...]:
    """Where the largest value stands, in order; nowhere if it is 0."""
    best = max(values, default=0)
    return tuple(i for i, value in enumerate(values) if value == best) if best else ()


def relax(column: Column, matrix: Matrix, evidence: Vector) -> tuple[Column, Pointers]:
    """One Viterbi step: the next column, and the predecessors that attain each positive cell."""
    arriving = propagate(MAX_PRODUCT, column, matrix)
    following = enter(MAX_PRODUCT, arriving, evidence)
    pointers = [
        tuple([s for s, w in zip(sources, weights, strict=True) if column[s] * w == best])
        if cell
        else ()
        for sources, weights, best, cell in zip(
            matrix.sources, matrix.weights, arriving, following, strict=True
        )
    ]
    return following, tuple(pointers)


def survivors(arithmetic: Arithmetic, chain: Chain, budget: int | None = None) -> Optima | None:
    """Exact Viterbi over every vertex, or None once more than `budget` steps had to be computed.

    Rescaling a column changes no comparison. Survivor paths merge, so rescaled columns stay small
    and recur, and a step from a column seen before is looked up.
    """
    steps = chain.steps()
    first = enter(MAX_PRODUCT, chain.initial.values, chain.evidence[0])
    moves: dict[Any, Any] = {_COLUMN: first}
    seen: dict[tuple[Weight, ...], dict[Any, Any]] = {}
    table: list[Pointers] = []
    computed = 0
    for key in tracked(steps.order, len(steps), "finding best paths"):
        try:
            pointers, moves = moves[key]
        except KeyError:
            if computed == budget:
                return None
            computed += 1
            column, pointers = relax(moves[_COLUMN], *steps.distinct[key])
            column = tuple(arithmetic.simplify(column))
            if len(seen) > _REMEMBERED_COLUMNS or arithmetic is not INTEGERS:
                seen.clear()
            following = seen.setdefault(column, {_COLUMN: column})
            moves[key] = pointers, following
            moves = following
        table.append(pointers)
    return Optima(table, maximisers(weigh(MAX_PRODUCT, moves[_COLUMN], chain.final.values)))


def all_survivors(arithmetic: Arithmetic, chain: Chain) -> Optima:
    """`survivors`, whatever it costs."""
    found = survivors(arithmetic, chain)
    assert found is not None
    return found


def optima(arithmetic: Arithmetic, chain: Chain) -> Optima:
    """Every best path of a lifted chain; `ends` is empty where no path has positive weight."""
    edges = max((matrix.edge_count for matrix in chain.matrices.distinct.values()), default=0)
    if chain.length * edges <= _SMALL_WORK:
        return all_survivors(arithmetic, chain)
    budget = min(8 + chain.length // 300, 8 + 4 * chain.length // (edges + 1))
    return survivors(arithmetic, chain, budget) or pruned_optima(arithmetic, chain)


def pruned_optima(arithmetic: Arithmetic, chain: Chain) -> Optima:
    """Discard the vertices that are provably on no best path, then settle the rest exactly."""
    from exacthmm.core.engine.fast.pruning import prune  # NumPy is slow to import

    pruned = prune(chain)
    if pruned is None:
        return Optima((), ())
    found = all_survivors(arithmetic, pruned.chain)
    return replace(found, settled=pruned.settled, contested=pruned.contested)
