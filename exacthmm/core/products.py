"""Fast routes to a sum-product column. Each only regroups the recurrence's own products."""

from collections.abc import Iterator, Sequence
from functools import partial
from math import isqrt
from typing import Any

from flint import fmpz

from exacthmm.core import recurrence
from exacthmm.core.arithmetic import INTEGERS, Arithmetic
from exacthmm.core.chain import Chain, Matrix, Pooled, Vector
from exacthmm.core.progress import tracked
from exacthmm.core.recurrence import Column
from exacthmm.core.semirings import SUM_PRODUCT, Semiring

SHORT = 24  # steps; up to here, setting up a fast route costs more than it saves
_LONGEST_SHARED = 16  # steps; longer blocks hardly ever recur
_SPARSITY = 12  # an edge in Python costs about as much as this many entries in FLINT

Word = tuple[Any, ...]  # the keys of consecutive steps


def propagator(arithmetic: Arithmetic) -> recurrence.Propagate:
    """`recurrence.propagate` for sum-product, done by FLINT where the matrix is dense enough."""
    return partial(_propagate, arithmetic.dense) if arithmetic.dense else recurrence.propagate


def _propagate(dense: Any, semiring: Semiring[Any], column: Column, matrix: Matrix) -> Column:
    if dense not in matrix.cache:
        worthwhile = _SPARSITY * matrix.edge_count >= matrix.height * matrix.width > 4
        matrix.cache[dense] = dense(matrix.rows()) if worthwhile else None
    block = matrix.cache[dense]
    if block is None:
        return recurrence.propagate(semiring, column, matrix)
    return (dense(1, matrix.height, column) * block).entries()  # type: ignore[no-any-return]


def last_column(arithmetic: Arithmetic, chain: Chain) -> Column:
    """The last forward column of a lifted chain, holding no table."""
    if chain.length <= SHORT and chain.width < 8:
        return recurrence.last_column(SUM_PRODUCT, chain)
    steps = chain.steps()
    length = _block_length(arithmetic, steps, chain.width) if arithmetic.dense else 0
    if not length:
        columns = recurrence.sweep(SUM_PRODUCT, on_flint(arithmetic, chain), propagator(arithmetic))
        for _, column in tracked(columns, chain.length, "summing over paths"):
            last = column
        return last
    first = recurrence.weigh(SUM_PRODUCT, chain.initial.values, chain.evidence[0].values)
    row = arithmetic.dense([list(first)])
    blocks = _Blocks(arithmetic.dense, steps)
    for word in tracked(_words(steps.order, length), len(steps) // length, "summing over paths"):
        row *= blocks[word]
    return row.entries()  # type: ignore[no-any-return]


def on_flint(arithmetic: Arithmetic, chain: Chain) -> Chain:
    """The same chain, such that the integers computed from it are FLINT's, if they grow large."""
    if arithmetic is not INTEGERS or chain.length <= SHORT:
        return chain
    return chain._replace(initial=chain.initial.map(fmpz))


class _Blocks(dict[Word, Any]):
    """The product of the step matrices of any word, as a balanced tree that shares short words."""

    def __init__(self, dense: Any, steps: Pooled[tuple[Matrix, Vector]]) -> None:
        self.dense = dense
        self.steps = steps.distinct
        self.longest_shared = _shared_length(len(steps.distinct), len(steps))

    def __missing__(self, word: Word) -> Any:
        if len(word) == 1:
            matrix, evidence = self.steps[word[0]]
            rows = [recurrence.weigh(SUM_PRODUCT, row, evidence.values) for row in matrix.rows()]
            block = self.dense(rows)
        else:
            half = 1 << (len(word) - 1).bit_length() - 1
            block = self[word[:half]] * self[word[half:]]
        if len(word) <= self.longest_shared:
            self[word] = block
        return block


def _words(order: Sequence[Any], length: int) -> Iterator[Word]:
    yield from zip(*[iter(order)] * length, strict=False)
    if rest := len(order) % length:
        yield tuple(order[-rest:])


def _shared_length(kinds: int, count: int) -> int:
    """The longest words that recur among `count` steps of so many kinds."""
    if kinds == 1:
        return count
    return max((n for n in range(1, _LONGEST_SHARED + 1) if kinds**n <= count), default=0)


def _block_length(arithmetic: Arithmetic, steps: Pooled[tuple[Matrix, Vector]], width: int) -> int:
    """How many steps to multiply together before applying them, or 0 to sweep step by step.

    Costs are rough, in units of one multiplication inside FLINT. They affect only the speed.
    """
    count, kinds, area = len(steps), len(steps.distinct), width * width
    if count < SHORT:
        return 0
    edges = max(matrix.edge_count for matrix in {matrix for matrix, _ in steps.distinct.values()})
    if arithmetic is INTEGERS:
        # Integers grow, so long blocks pay: they turn many lopsided products into few even ones.
        length = count // (3 * width)
        if length >= 4 and edges * isqrt(length) >= area:
            return length
    apply = 30 + 10 * width + area
    costs = {0: count * (150 + 40 * width + min(area, _SPARSITY * edges))}
    for length in range(1, min(_shared_length(kinds, count), _LONGEST_SHARED) + 1):
        multiplied = kinds**length if length > 1 else 0
        costs[length] = kinds * 25 * area + multiplied * (80 + width * apply)
        costs[length] += count // length * apply
    return min(costs, key=costs.__getitem__)
