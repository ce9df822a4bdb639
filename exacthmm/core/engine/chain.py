"""How a trellis is stored: unlabelled weights, with each distinct step kept once.

The weight of a path is initial x evidence x transition x evidence x ... x final. Keeping evidence
apart from transitions lets a large alphabet share one sparse matrix.

A path may also move within a layer, along its `Inner` edges. A vertex is entered either only that
way, and is then silent with the evidence 1, or only from the layer before. A chain with silent
vertices starts at step 0, and there at its last vertex, which stands for no state.
"""

from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import accumulate
from typing import Any, NamedTuple

from exacthmm.core.numbers.lazy_rows import Columns, LazyRow
from exacthmm.core.pooled import OnDemand, Pooled

Weight = Any  # an element of whichever semiring or arithmetic is in use
Path = Sequence[int]  # its vertices by position: one a layer, and any silent ones between
ZERO, ONE = Fraction(0), Fraction(1)


def is_absent(weight: Weight) -> bool:
    """Whether a weight is exactly 0. Use this and not `!=`, which a ball may leave undecided."""
    return bool(weight == 0)


class Inner(NamedTuple):
    """The edges within a layer, and an order of its vertices in which they all lead forwards."""

    edges: "Matrix"
    order: Sequence[int]

    def map(self, convert: Callable[[Weight], Weight]) -> "Inner":
        return Inner(self.edges.map(convert), self.order)


@dataclass(eq=False, slots=True)
class Vector:
    """One weight a vertex: `values` over `denominator`. `cache` holds forms derived from it."""

    values: Sequence[Weight]
    denominator: Weight = 1
    inner: Inner | None = None  # for the evidence of a layer with silent vertices
    cache: dict[Hashable, Any] = field(default_factory=dict)

    def map(self, convert: Callable[[Weight], Weight]) -> "Vector":
        inner = self.inner and self.inner.map(convert)
        return Vector([convert(value) for value in self.values], self.denominator, inner)

    def is_silent(self, vertex: int) -> bool:
        return self.inner is not None and bool(self.inner.edges.sources[vertex])

    def with_values(self, values: Iterable[Weight]) -> "Vector":
        """Other evidence for the same layer, whose silent vertices keep theirs."""
        pairs = enumerate(zip(self.values, values, strict=True))
        kept = [old if self.is_silent(vertex) else new for vertex, (old, new) in pairs]
        return Vector(kept, self.denominator, self.inner)

    def reversed(self) -> "Vector":
        if self.inner is None:
            return self
        inner = Inner(self.inner.edges.transposed(), self.inner.order[::-1])
        return Vector(self.values, self.denominator, inner)

    def __reduce__(self) -> tuple[object, ...]:
        return Vector, (self.values, self.denominator, self.inner)


@dataclass(eq=False, slots=True)
class Matrix:
    """The edges between two layers: for each target, its sources in order and their weights."""

    height: int
    sources: Sequence[Sequence[int]]
    weights: Sequence[Sequence[Weight]]
    denominator: Weight = 1
    cache: dict[Hashable, Any] = field(default_factory=dict)

    @classmethod
    def from_rows(cls, rows: Sequence[Sequence[Weight]], denominator: Weight = 1) -> "Matrix":
        """From dense rows (row = from). A weight that equals 0 is no edge."""
        if stored := Columns.of(rows):
            table, kind = stored
            entering = [kind(column).nonzero() for column in table.T]
            floats = [kind(table[kept, target]) for target, kept in enumerate(entering)]
            return cls(len(rows), [kept.tolist() for kept in entering], floats)
        columns = list(zip(*rows, strict=True))
        # Identity is far quicker than equality, and most entries of a wide model are ZERO itself.
        sources = [
            [i for i, weight in enumerate(column) if weight is not ZERO and not is_absent(weight)]
            for column in columns
        ]
        weights = [[column[i] for i in kept] for column, kept in zip(columns, sources, strict=True)]
        return cls(len(rows), sources, weights, denominator)

    @classmethod
    def from_edges(cls, size: int, edges: Iterable[tuple[int, int, Weight]]) -> "Matrix":
        """A square one, from (source, target, weight) in the order of the sources."""
        sources: list[list[int]] = [[] for _ in range(size)]
        weights: list[list[Weight]] = [[] for _ in range(size)]
        for source, target, weight in edges:
            sources[target].append(source)
            weights[target].append(weight)
        return cls(size, sources, weights)

    @property
    def width(self) -> int:
        return len(self.sources)

    @property
    def edge_count(self) -> int:
        return sum(map(len, self.sources))

    def edges(self) -> Iterator[tuple[int, int, Weight]]:
        """(source, target, weight) for every edge."""
        for target, (sources, weights) in enumerate(zip(self.sources, self.weights, strict=True)):
            for source, weight in zip(sources, weights, strict=True):
                yield source, target, weight

    def weight(self, source: int, target: int) -> Weight:
        """The weight of one edge; 0 if it is missing."""
        sources = self.sources[target]
        slot = bisect_left(sources, source)
        return self.weights[target][slot] if source in sources[slot : slot + 1] else 0

    def rows(self) -> list[list[Weight]]:
        """The dense form, with 0 for a missing edge."""
        if "rows" not in self.cache:
            rows: list[list[Weight]] = [[0] * self.width for _ in range(self.height)]
            for source, target, weight in self.edges():
                rows[source][target] = weight
            self.cache["rows"] = rows
        return self.cache["rows"]  # type: ignore[no-any-return]

    def transposed(self) -> "Matrix":
        if "transposed" not in self.cache:
            targets: list[list[int]] = [[] for _ in range(self.height)]
            weights: list[list[Weight]] = [[] for _ in range(self.height)]
            for source, target, weight in self.edges():
                targets[source].append(target)
                weights[source].append(weight)
            self.cache["transposed"] = Matrix(self.width, targets, weights, self.denominator)
        return self.cache["transposed"]  # type: ignore[no-any-return]

    def map(self, convert: Callable[[Weight], Weight]) -> "Matrix":
        weights = [[convert(weight) for weight in column] for column in self.weights]
        return Matrix(self.height, self.sources, weights, self.denominator)

    def __reduce__(self) -> tuple[object, ...]:
        return Matrix, (self.height, self.sources, self.weights, self.denominator)


class Chain(NamedTuple):
    """The weights of a trellis with T layers: T evidence vectors and T - 1 matrices."""

    initial: Vector
    matrices: Pooled[Matrix]
    evidence: Pooled[Vector]
    final: Vector

    @property
    def length(self) -> int:
        return len(self.evidence.order)

    @property
    def width(self) -> int:
        """The size of the largest layer."""
        if isinstance(self.evidence.distinct, OnDemand):  # then all are alike
            return len(self.initial.values)
        return max(len(vector.values) for vector in self.evidence.distinct.values())

    @property
    def has_silent_vertices(self) -> bool:
        """Then the second layer has them, or the only one: `in_series` puts a lone vertex first."""
        return self.evidence[min(self.length, 2) - 1].inner is not None

    @property
    def is_lazy(self) -> bool:
        """Whether converting all its weights would be costly."""
        if isinstance(self.evidence.distinct, OnDemand):
            return True
        rows = (vector.values for vector in self.evidence.distinct.values())
        moves = (matrix.weights[0] for matrix in self.matrices.distinct.values())
        return any(isinstance(row, LazyRow) for each in (moves, rows) for row in each)

    @property
    def most_weights_on_a_path(self) -> int:
        """A move and the evidence at each vertex, then an end weight."""
        return 2 * self.length * (self.width if self.has_silent_vertices else 1) + 1

    def layers_along(self, path: Path) -> Sequence[int]:
        """The layer of each vertex of a path."""
        if not self.has_silent_vertices:
            return range(len(path))
        moves_on = (not self.evidence[0].is_silent(vertex) for vertex in path[1:])
        return list(accumulate(moves_on, initial=0))

    def edge(self, layer: int, source: int, target: int) -> Weight:
        """The weight of a move into a vertex of that layer; 0 if there is none."""
        evidence = self.evidence[layer]
        if evidence.inner and evidence.is_silent(target):
            return evidence.inner.edges.weight(source, target)
        return self.matrices[layer - 1].weight(source, target)

    def along(self, path: Path) -> Iterator[tuple[Weight, Weight]]:
        """For each vertex of a path, the weight of the move into it, and its evidence."""
        layers = self.layers_along(path)
        moves = map(self.edge, layers[1:], path, path[1:])
        evidence = (self.evidence[at].values[state] for at, state in zip(layers, path, strict=True))
        return zip([self.initial.values[path[0]], *moves], evidence, strict=True)

    def steps(self) -> Pooled[tuple[Matrix, Vector]]:
        """The matrix that enters each layer after the first, with that layer's evidence."""
        matrices, evidence = self.matrices, self.evidence
        if len(matrices.distinct) == 1 and matrices.order:
            only = matrices[0]
            fitting = {
                key: (only, vector)
                for key, vector in evidence.distinct.items()
                if len(vector.values) == len(only.sources)
            }
            return Pooled(fitting, evidence.order[1:])
        return Pooled.of(zip(matrices, evidence.part(1), strict=True))

    def reversed(self) -> "Chain":
        """The same paths, walked from the end."""
        matrices = self.matrices.reversed().map(Matrix.transposed)
        evidence = self.evidence.reversed()
        if self.has_silent_vertices:
            evidence = evidence.map(Vector.reversed)
        return Chain(self.final, matrices, evidence, self.initial)

    def prefix(self, length: int) -> "Chain":
        """The first `length` layers, free to end anywhere but at a silent vertex."""
        last = self.evidence[length - 1]
        anywhere = Vector([int(not last.is_silent(vertex)) for vertex in range(len(last.values))])
        matrices = self.matrices.part(0, length - 1)
        return Chain(self.initial, matrices, self.evidence.part(0, length), anywhere)

    def map(self, convert: Callable[[Weight], Weight]) -> "Chain":
        """The same graph with every stored weight converted, as into another semiring."""
        return Chain(
            self.initial.map(convert),
            self.matrices.map(lambda matrix: matrix.map(convert)),
            self.evidence.map(lambda vector: vector.map(convert)),
            self.final.map(convert),
        )

    def denominators(self) -> dict[Weight, int]:
        """What a path's weight is to be divided by, as base -> exponent.

        That is the same for all paths, since each takes one weight from every vector and matrix.
        Not so with silent vertices, whose chains therefore keep their denominators in the weights.
        """
        powers: dict[Weight, int] = {}
        ends: list[tuple[Any, int]] = [(self.initial, 1), (self.final, 1)]
        for pool in (self.matrices, self.evidence):
            shared = {part.denominator for part in pool.distinct.values()}
            if len(shared) == 1 and pool.order:
                ends.append((pool[0], len(pool)))
            else:
                ends += pool.counted()
        for part, count in ends:
            powers[part.denominator] = powers.get(part.denominator, 0) + count
        return powers


def in_series(chains: Sequence[Chain]) -> Chain:
    """One chain whose total is the product of theirs: a lone vertex stands before each."""
    lone = Vector([1])
    entries = {v: Matrix.from_rows([v.values]) for v in {chain.initial for chain in chains}}
    exits = {v: Matrix.from_rows([v.values]).transposed() for v in {c.final for c in chains}}
    matrices: list[Matrix] = []
    evidence = [lone]
    for chain in chains:
        matrices += (entries[chain.initial], *chain.matrices, exits[chain.final])
        evidence += (*chain.evidence, lone)
    return Chain(lone, Pooled.of(matrices), Pooled.of(evidence), lone)
