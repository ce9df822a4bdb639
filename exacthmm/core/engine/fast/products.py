"""Fast routes to a sum-product column. Each only regroups the recurrence's own products.

Chains with silent vertices are mostly sparse, and go edge by edge.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate, islice
from itertools import chain as concatenated
from math import inf, isqrt, prod
from operator import itemgetter, mul
from typing import Any

from flint import fmpz

from exacthmm.core.engine import recurrence
from exacthmm.core.engine.arithmetic import INTEGERS, Arithmetic
from exacthmm.core.engine.chain import Chain, Matrix, Vector, Weight
from exacthmm.core.engine.recurrence import Column
from exacthmm.core.engine.semirings import SUM_PRODUCT, Semiring
from exacthmm.core.pooled import Pooled
from exacthmm.core.progress import tracked

SHORT = 24  # steps; up to here, setting up a fast route costs more than it saves
_LONGEST_SHARED = 16  # steps; longer blocks hardly ever recur
_SPARSITY = 12  # an edge in Python costs about as much as this many entries in FLINT

Word = tuple[Any, ...]  # the keys of consecutive steps


def propagator(arithmetic: Arithmetic) -> recurrence.Propagate:
    """`recurrence.propagate` for sum-product, done by FLINT where the matrix is dense enough."""
    return partial(_propagate, arithmetic.dense) if arithmetic.dense else recurrence.propagate


def _propagate(dense: Any, semiring: Semiring[Weight], column: Column, matrix: Matrix) -> Column:
    if dense not in matrix.cache:
        worthwhile = _SPARSITY * matrix.edge_count >= matrix.height * matrix.width > 4
        matrix.cache[dense] = dense(matrix.rows()) if worthwhile else None
    block = matrix.cache[dense]
    if block is None:
        return recurrence.propagate(semiring, column, matrix)
    return (dense(1, matrix.height, column) * block).entries()  # type: ignore[no-any-return]


def columns(arithmetic: Arithmetic, chain: Chain, with_evidence: bool = True) -> Iterator[Column]:
    """The recurrence's column at each layer of a lifted chain, after its evidence or before."""
    if _goes_edge_by_edge(chain):
        return map(itemgetter(with_evidence), recurrence.sweep(SUM_PRODUCT, chain))
    # Without evidence, a step is evidence x matrix: the transpose of the reversed chain's step.
    steps = chain.steps() if with_evidence else chain.reversed().steps().reversed()
    costs = _costs(steps, chain.width) if arithmetic.dense and len(steps) >= SHORT else {}
    if costs.get(1, inf) >= costs.get(0, 0):
        swept = recurrence.sweep(SUM_PRODUCT, on_flint(arithmetic, chain), propagator(arithmetic))
        return map(itemgetter(with_evidence), swept)
    blocks = {key: _block(arithmetic.dense, *step) for key, step in steps.distinct.items()}
    if not with_evidence:
        blocks = {key: block.transpose() for key, block in blocks.items()}
    first = arithmetic.dense([list(next(recurrence.sweep(SUM_PRODUCT, chain))[with_evidence])])
    rows = accumulate(map(blocks.__getitem__, steps.order), mul, initial=first)
    return map(arithmetic.dense.entries, rows)


def last_column(arithmetic: Arithmetic, chain: Chain) -> Column:
    """The last forward column of a lifted chain, holding no table."""
    if _goes_edge_by_edge(chain):
        return recurrence.last_column(SUM_PRODUCT, chain)
    steps = chain.steps()
    length = _block_length(arithmetic, steps, chain.width) if arithmetic.dense else 0
    if not length:
        for column in tracked(columns(arithmetic, chain), chain.length, "summing over paths"):
            last = column
        return last
    _, first = recurrence.enter(SUM_PRODUCT, chain.initial.values, chain.evidence[0])
    row = arithmetic.dense([list(first)])
    blocks = _Blocks(arithmetic.dense, steps)
    factors = map(blocks.__getitem__, _words(steps.order, length))
    # In batches, so that the loop runs in C and still answers Ctrl-C and shows progress.
    batch = 1 if arithmetic is INTEGERS else max(1, 2**14 // chain.width**2)
    batches = len(steps) // (length * batch) + 1
    for _ in tracked(range(batches), batches, "summing over paths"):
        row = prod(islice(factors, batch), start=row)
    return row.entries()  # type: ignore[no-any-return]


def _goes_edge_by_edge(chain: Chain) -> bool:
    return (chain.length <= SHORT and chain.width < 8) or chain.has_silent_vertices


def on_flint(arithmetic: Arithmetic, chain: Chain) -> Chain:
    """The same chain, such that the integers computed from it are FLINT's, if they grow large."""
    if arithmetic is not INTEGERS or chain.length <= SHORT:
        return chain
    return chain._replace(initial=chain.initial.map(fmpz), final=chain.final.map(fmpz))


class _Blocks(dict[Word, Any]):
    """The product of the step matrices of any word, as a balanced tree that shares short words."""

    def __init__(self, dense: Any, steps: Pooled[tuple[Matrix, Vector]]) -> None:
        self.dense = dense
        self.steps = steps.distinct
        self.longest_shared = _shared_length(len(steps.distinct), len(steps))

    def __missing__(self, word: Word) -> Any:
        if len(word) == 1:
            block = _block(self.dense, *self.steps[word[0]])
        else:
            half = 1 << (len(word) - 1).bit_length() - 1
            block = self[word[:half]] * self[word[half:]]
        if len(word) <= self.longest_shared:
            self[word] = block
        return block


def _block(dense: Any, matrix: Matrix, evidence: Vector) -> Any:
    return dense([recurrence.weigh(SUM_PRODUCT, row, evidence.values) for row in matrix.rows()])


def _words(order: Sequence[Any], length: int) -> Iterator[Word]:
    rest = len(order) % length
    return concatenated(zip(*[iter(order)] * length, strict=False), [tuple(order[-rest:])][:rest])


def _shared_length(kinds: int, count: int) -> int:
    """The longest words that recur among `count` steps of so many kinds."""
    if kinds == 1:
        return count
    return max((n for n in range(1, _LONGEST_SHARED + 1) if kinds**n <= count), default=0)


def _block_length(arithmetic: Arithmetic, steps: Pooled[tuple[Matrix, Vector]], width: int) -> int:
    """How many steps to multiply together before applying them, or 0 to sweep step by step."""
    if len(steps) < SHORT:
        return 0
    if arithmetic is INTEGERS:
        # Integers grow, so long blocks pay: they turn many lopsided products into few even ones.
        length = len(steps) // (2 * width)
        if length >= 4 and _most_edges(steps) * isqrt(length) >= width * width:
            return length
    costs = _costs(steps, width)
    return min(costs, key=costs.__getitem__)


def _costs(steps: Pooled[tuple[Matrix, Vector]], width: int) -> dict[int, int]:
    """For each block length, the rough cost in FLINT's multiplications. It affects only speed."""
    count, kinds, area = len(steps), len(steps.distinct), width * width
    apply = 30 + 10 * width + area
    costs = {0: count * (150 + 40 * width + min(area, _SPARSITY * _most_edges(steps)))}
    for length in range(1, min(_shared_length(kinds, count), _LONGEST_SHARED) + 1):
        multiplied = kinds**length if length > 1 else 0
        costs[length] = kinds * 25 * area + multiplied * (80 + width * apply)
        costs[length] += count // length * apply
    return costs


def _most_edges(steps: Pooled[tuple[Matrix, Vector]]) -> int:
    return max(matrix.edge_count for matrix in {matrix for matrix, _ in steps.distinct.values()})
