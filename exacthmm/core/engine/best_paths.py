"""Best paths: finding every one of them, exactly."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from operator import add
from typing import Any

from exacthmm.core.engine import sums
from exacthmm.core.engine.arithmetic import INTEGERS, Arithmetic
from exacthmm.core.engine.chain import Chain, Inner, Matrix, Path, Vector, Weight
from exacthmm.core.engine.recurrence import Column, enter, propagate, weigh
from exacthmm.core.engine.semirings import MAX_PRODUCT
from exacthmm.core.pooled import Pooled
from exacthmm.core.progress import tracked

Pointers = tuple[tuple[int, ...], ...]  # for each vertex of a layer, its maximising predecessors

_SMALL_WORK = 4_000  # edges x steps that are quicker to relax exactly than to prune
_REMEMBERED_COLUMNS = 4_096
_COLUMN = object()


@dataclass(frozen=True)
class Optima:
    """Every best path, as the graph of maximising predecessors.

    `pointers` starts at the first layer. Those of a silent vertex lead to its own layer, and
    `layers`, the evidence, says which these are.

    After pruning, the graph covers only the steps in `contested`, each with the states still in
    the running there, and `settled` gives the state at every other step.
    """

    pointers: Sequence[Pointers]
    ends: Sequence[int]
    layers: Pooled[Vector] | None = field(default=None, compare=False)
    settled: Path = ()
    contested: Sequence[tuple[int, Sequence[int]]] = field(default=())

    def first(self) -> Path:
        """The first best final state, then the first maximising predecessor at every step."""
        if self.layers is not None:
            return next(iter(self))
        state = self.ends[0]
        backwards = [state] + [state := choices[state][0] for choices in self.pointers[:0:-1]]
        return self._whole(range(len(backwards)), backwards[::-1])

    def __iter__(self) -> Iterator[Path]:
        """Every best path, lazily, starting with `first()`."""
        backwards: list[int] = []
        at, untried = [len(self.pointers) - 1], [iter(self.ends)]
        while untried:
            del backwards[len(untried) - 1 :], at[len(untried) :]
            if (state := next(untried[-1], None)) is None:
                untried.pop()
                continue
            backwards.append(state)
            if sources := self.pointers[at[-1]][state]:
                untried.append(iter(sources))
                at.append(self._layer_before(at[-1], state))
            else:
                yield self._whole(at[::-1], backwards[::-1])

    def edges(self) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
        """Those on some best path of a graph that is not pruned, each between (layer, vertex)."""
        seen = {(len(self.pointers) - 1, state) for state in self.ends}
        pending = list(seen)
        for layer, state in pending:
            for source in self.pointers[layer][state]:
                yield (before := (self._layer_before(layer, state), source)), (layer, state)
                pending += {before} - seen
                seen.add(before)

    def count(self) -> int:
        """How many there are: the sum over the graph's paths, with every edge weighing 1."""
        pointers = Pooled.of(self.pointers)
        width = max(map(len, pointers.distinct.values()))

        def edges(layer: Pointers) -> Matrix:
            padded = layer + ((),) * (width - len(layer))
            return Matrix(width, padded, [[1] * len(sources) for sources in padded])

        def part(layer: Pointers, evidence: Vector, silent: bool) -> Matrix:
            kept = (tied * (evidence.is_silent(i) == silent) for i, tied in enumerate(layer))
            return edges(tuple(kept))

        def within(both: tuple[Pointers, Vector]) -> Vector:
            inner = both[1].inner
            return Vector(ones.values, inner=inner and Inner(part(*both, silent=True), inner.order))

        ones = Vector([1] * width)
        ends = Vector([int(state in self.ends) for state in range(width)])
        if self.layers is None:
            evidence = Pooled.repeated(ones, len(pointers))
            return int(
                sums.total(INTEGERS, Chain(ones, pointers.part(1).map(edges), evidence, ends))
            )
        layers = Pooled.of(zip(self.pointers, self.layers, strict=True))
        start = Vector([int(state == len(pointers[0]) - 1) for state in range(width)])
        matrices = layers.part(1).map(lambda both: part(*both, silent=False))
        return int(sums.total(INTEGERS, Chain(start, matrices, layers.map(within), ends)))

    def _layer_before(self, layer: int, state: int) -> int:
        return layer if self.layers and self.layers[layer].is_silent(state) else layer - 1

    def _whole(self, layers: Sequence[int], choices: list[int]) -> Path:
        if not self.contested:
            return choices
        states = [self.contested[at][1][i] for at, i in zip(layers, choices, strict=True)]
        if not self.settled:
            return states
        path = list(self.settled)
        for (step, _), state in zip(self.contested, states, strict=True):
            path[step] = state
        return path


def maximisers(values: Column) -> tuple[int, ...]:
    """Where the largest value stands, in order; nowhere if it is 0."""
    best = max(values, default=0)
    return tuple(i for i, value in enumerate(values) if value == best) if best else ()


def relax(column: Column, matrix: Matrix, evidence: Vector) -> tuple[Column, Pointers]:
    """One Viterbi step: the next column, and the predecessors that attain each positive cell."""
    return _entered(propagate(MAX_PRODUCT, column, matrix), evidence, column, matrix)


def _entered(
    arriving: Column, evidence: Vector, before: Column, matrix: Matrix
) -> tuple[Column, Pointers]:
    arriving, following = enter(MAX_PRODUCT, arriving, evidence)

    def attaining(column: Column, edges: Matrix) -> Pointers:
        into = zip(edges.sources, edges.weights, arriving, following, strict=True)
        pointers = [
            tuple([s for s, w in zip(sources, weights, strict=True) if column[s] * w == best])
            if cell
            else ()
            for sources, weights, best, cell in into
        ]
        return tuple(pointers)

    pointers = attaining(before, matrix)
    if evidence.inner:
        pointers = tuple(map(add, pointers, attaining(following, evidence.inner.edges)))
    return following, pointers


def survivors(arithmetic: Arithmetic, chain: Chain, budget: int | None = None) -> Optima | None:
    """Exact Viterbi over every vertex, or None once more than `budget` steps had to be computed.

    Rescaling a column changes no comparison. Survivor paths merge, so rescaled columns stay small
    and recur, and a step from a column seen before is looked up.
    """
    steps = chain.steps()
    no_edges = Matrix.from_edges(len(chain.initial.values), ())
    first, pointers = _entered(chain.initial.values, chain.evidence[0], (), no_edges)
    moves: dict[Any, Any] = {_COLUMN: first}
    seen: dict[tuple[Weight, ...], dict[Any, Any]] = {}
    table = [pointers]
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
    ends = maximisers(weigh(MAX_PRODUCT, moves[_COLUMN], chain.final.values))
    return Optima(table, ends, chain.evidence if chain.has_silent_vertices else None)


def all_survivors(arithmetic: Arithmetic, chain: Chain) -> Optima:
    """`survivors`, whatever it costs."""
    found = survivors(arithmetic, chain)
    assert found is not None
    return found


def optima(arithmetic: Arithmetic, chain: Chain) -> Optima:
    """Every best path of a lifted chain; `ends` is empty where no path has positive weight."""
    edges = max((matrix.edge_count for matrix in chain.matrices.distinct.values()), default=0)
    if chain.length * edges <= (_SMALL_WORK if arithmetic.is_rational else _SMALL_WORK // 20):
        return all_survivors(arithmetic, chain)
    # Only columns of short integers recur.
    if arithmetic is not INTEGERS or chain.evidence[0].denominator > 2**40:
        return pruned_optima(arithmetic, chain)
    budget = min(8 + chain.length // 300, 8 + 4 * chain.length // (edges + 1))
    return survivors(arithmetic, chain, budget) or pruned_optima(arithmetic, chain)


def pruned_optima(arithmetic: Arithmetic, chain: Chain) -> Optima:
    """Discard the vertices that are provably on no best path, then settle the rest exactly.

    A lazy chain comes unlifted, so that only the surviving weights are converted.
    """
    from exacthmm.core.engine.fast.pruning import prune  # NumPy is slow to import

    pruned = prune(chain)
    if pruned is None:
        return Optima((), ())
    found = all_survivors(
        arithmetic, arithmetic.lift(pruned.chain) if chain.is_lazy else pruned.chain
    )
    return replace(found, settled=pruned.settled, contested=pruned.contested)
