"""With positive evidence, the best path also maximises the posterior.

Method: polynomial identity, then z3.
Covers: all weights, K ≤ 3 and T ≤ 3.
"""

import z3

from proofs.tools.polynomials import Quotient, indeterminates, trellis_of
from proofs.tools.smt import prove
from proofs.tools.weights import sizes


def test_dividing_by_the_likelihood_keeps_the_order():
    # 1. Every path's posterior is its weight over one and the same likelihood.
    for widths in sizes(states=3, steps=3):
        weights = indeterminates(widths)
        trellis, paths = trellis_of(weights), weights.paths()
        for path, weight in paths.items():
            assert trellis.path_posterior(path) == Quotient(weight, sum(paths.values()))

    # 2. If that is positive, weights and posteriors compare alike.
    a, b, likelihood = z3.Reals("a b likelihood")
    prove((a <= b) == (a / likelihood <= b / likelihood), given=[likelihood > 0])
