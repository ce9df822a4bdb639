"""Rescaling a column rescales every later column alike, so no pointer and no posterior changes.

The decoder divides columns by their common factor, and so do the posteriors of long sequences.
Assumes a positive factor.

Method: induction; z3 on every branch of `relax` and `maximisers`; polynomial identity.
Covers: all weights, zeros included, and every length, for K ≤ 3.
"""

from functools import partial

import z3

from exacthmm.core.engine import best_paths
from proofs.tools.polynomials import indeterminates, trellis_of
from proofs.tools.smt import Weight, cases, equal, unknown_weights

FACTOR = Weight.named("factor")


def same_step(weights):
    chain = weights.chain()
    step = chain.matrices[0], chain.evidence[1]
    after, pointers = best_paths.relax(weights.initial, *step)
    rescaled, same = best_paths.relax([cell * FACTOR for cell in weights.initial], *step)
    columns = [equal(a * FACTOR, b) for a, b in zip(after, rescaled, strict=True)]
    return z3.And(pointers == same, *columns)


def same_end(column):
    rescaled = [cell * FACTOR for cell in column]
    return z3.BoolVal(best_paths.maximisers(column) == best_paths.maximisers(rescaled))


def test_no_pointer_changes():
    for k in range(1, 4):
        weights = unknown_weights([k, k])
        cases(partial(same_step, weights), given=[FACTOR.positive])
        cases(partial(same_end, weights.initial), given=[FACTOR.positive])


def test_no_posterior_changes():
    for k in range(1, 4):
        weights = indeterminates([k, k])

        # With no end weights in play, one of their indeterminates is free to be the factor.
        factor, weights = weights.final[0], weights._replace(final=[1] * k)
        ours = trellis_of(weights)
        rescaled = trellis_of(weights._replace(initial=[w * factor for w in weights.initial]))

        # 1. The next column is rescaled alike. Backward is forward on the reversed trellis.
        assert rescaled.forward()[1] == [cell * factor for cell in ours.forward()[1]]

        # 2. Normalising cancels the factor.
        assert rescaled.filtered() == ours.filtered()
        assert rescaled.smoothed() == ours.smoothed()
