"""Multiplying steps together first, in any grouping, gives the same forward column.

Long likelihoods are computed that way. Assumes that FLINT multiplies matrices correctly.

Method: polynomial identity.
Covers: all weights and, by induction, every grouping, for K ≤ 4; the blocked route itself for K = 2
and one sequence of T = 75.
"""

from operator import mul

import sympy

from exacthmm.core.engine import recurrence
from exacthmm.core.engine.chain import Chain, Matrix, Vector
from exacthmm.core.engine.fast import products
from exacthmm.core.engine.semirings import SUM_PRODUCT
from exacthmm.core.pooled import Pooled
from proofs.tools.polynomials import InRing, indeterminates


def times(left, right):
    return [[sum(map(mul, row, column)) for column in zip(*right, strict=True)] for row in left]


def test_two_steps_are_one_step_by_their_product():
    for k in range(1, 5):
        weights = indeterminates([k] * 4)
        a, b, c = (
            [list(map(mul, row, evidence)) for row in matrix]
            for matrix, evidence in zip(weights.transitions, weights.evidence[1:], strict=True)
        )
        columns = [column for _, column in recurrence.sweep(SUM_PRODUCT, weights.chain())]

        # 1. A step multiplies the column by one matrix, with the evidence folded in.
        assert [columns[1]] == times([columns[0]], a)

        # 2. Two steps multiply it by the product of their matrices.
        assert [columns[2]] == times([columns[0]], times(a, b))

        # 3. That product is associative.
        assert times(times(a, b), c) == times(a, times(b, c))


def test_the_blocked_route_keeps_the_steps_in_order():
    merged = []

    class Block:
        """Stands in for FLINT's matrix, which cannot hold polynomials."""

        def __init__(self, rows):
            self.rows = rows

        def __mul__(self, other):
            merged.append(len(self.rows) > 1)
            return Block(times(self.rows, other.rows))

        def entries(self):
            return [entry for row in self.rows for entry in row]

    class InBlocks(InRing):
        dense = Block

    _, u, v, a, b, c, d, x, y = sympy.ring("u v a b c d x y", sympy.ZZ)
    observations = [int(t in (1, 2, 9, 30, 31, 33, 58, 74)) for t in range(75)]
    chain = Chain(
        Vector([u, v]),
        Pooled.repeated(Matrix.from_rows([[a, b], [c, d]]), len(observations) - 1),
        # A factor common to both states would multiply every path alike.
        Pooled({0: Vector([1, x]), 1: Vector([1, y])}, observations),
        Vector([1, 1]),
    )
    # Named first, since on a failure pytest would spend an hour on a diff of the polynomials.
    agree = products.last_column(InBlocks(), chain) == recurrence.last_column(SUM_PRODUCT, chain)
    assert agree
    assert any(merged), "this chain no longer takes the blocked route"
