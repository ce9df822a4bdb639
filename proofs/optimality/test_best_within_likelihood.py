"""The best path's probability never exceeds the likelihood.

Assumes that no weight is negative.

Method: induction; z3 on the recurrence over the reals.
Covers: all weights and every length, for K ≤ 4.
"""

import operator
from functools import reduce

import z3

from exacthmm.core.engine.recurrence import propagate, weigh
from exacthmm.core.engine.semirings import SUM_PRODUCT, Semiring
from proofs.tools.smt import prove
from proofs.tools.weights import Weights

REAL_MAXIMUM = Semiring(
    0, 1, lambda terms: reduce(lambda a, b: z3.If(a < b, b, a), terms, 0), operator.mul
)


def within(viterbi, forward):
    return [z3.And(v >= 0, v <= f) for v, f in zip(viterbi, forward, strict=True)]


def test_every_length():
    """Claim: each Viterbi cell lies between 0 and its forward cell. Both start from `initial`."""
    for k in range(1, 5):
        weights = Weights.unknown([k, k], z3.Real)
        viterbi, forward = z3.RealVector("viterbi", k), z3.RealVector("forward", k)
        factors, matrix = weights.evidence[0], weights.chain().matrices[0]
        given = [*within(viterbi, forward), *(factor >= 0 for factor in factors)]
        given += [edge >= 0 for row in weights.transitions[0] for edge in row]

        # 1. Weighing by evidence, or by end weights, keeps the claim.
        columns = weigh(REAL_MAXIMUM, viterbi, factors), weigh(SUM_PRODUCT, forward, factors)
        for claim in within(*columns):
            prove(claim, given)

        # 2. So does crossing the edges.
        columns = propagate(REAL_MAXIMUM, viterbi, matrix), propagate(SUM_PRODUCT, forward, matrix)
        for claim in within(*columns):
            prove(claim, given)

        # 3. So does the last total.
        prove(REAL_MAXIMUM.total(viterbi) <= SUM_PRODUCT.total(forward), given)
