"""Viterbi gives the maximum over all paths.

Assumes that no weight is negative. Any of them may be 0.

Method: z3, on the recurrence over an SMT semiring.
Covers: all weights, K ≤ 3 and T ≤ 4; by induction, every length for K ≤ 6.
"""

import z3

from exacthmm.core.engine import recurrence
from exacthmm.core.engine.semirings import MAX_PRODUCT
from proofs.tools.smt import (
    MAXIMUM,
    ONE,
    Weight,
    at_most,
    cases,
    equal,
    is_maximum,
    prove,
    unknown_weights,
)
from proofs.tools.weights import sizes


def test_the_smt_semiring_is_the_products_max_product():
    """Whichever way Python's comparisons come out, the two semirings give the same value."""
    for count in range(7):
        weights = [Weight.named(f"w{i}") for i in range(count)]
        cases(lambda weights=weights: equal(MAX_PRODUCT.total(weights), MAXIMUM.total(weights)))
    a, b = Weight.named("a"), Weight.named("b")
    prove(equal(MAX_PRODUCT.times(a, b), MAXIMUM.times(a, b)))


def test_the_total_is_the_maximum_over_paths():
    for widths in sizes(states=3, steps=4):
        weights = unknown_weights(widths)
        prove(is_maximum(recurrence.total(MAXIMUM, weights.chain()), weights.paths().values()))


def test_every_length():
    """Claim: no prefix that ends in j outweighs cell j of the column, and one attains it."""
    for k in range(1, 7):
        states, rival = range(k), Weight.named("rival")

        # Base: the only such prefix is j itself.
        weights = unknown_weights([k])
        column = recurrence.last_column(MAXIMUM, weights.chain())
        prove(z3.And([equal(column[j], weights.prefixes(1)[j,]) for j in states]))

        # Step, from any column `before` of which the claim holds.
        weights = unknown_weights([k, k])
        before = weights.initial
        chain = weights._replace(evidence=[[ONE] * k, weights.evidence[1]]).chain()
        after = recurrence.last_column(MAXIMUM, chain)
        for j in states:
            # A prefix that was within its cell still is, once extended.
            for i in states:
                prove(at_most(weights.extended(rival, i, j), after[j]), [at_most(rival, before[i])])
            # One of the prefixes that attained their cells attains the new one.
            prove(z3.Or([equal(weights.extended(before[i], i, j), after[j]) for i in states]))

        # End: the same two facts, with the end weights.
        best = recurrence.total(MAXIMUM, chain)
        for j in states:
            prove(at_most(rival * weights.final[j], best), [at_most(rival, after[j])])
        prove(z3.Or([equal(after[j] * weights.final[j], best) for j in states]))
