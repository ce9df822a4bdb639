"""With positive evidence, the best path also maximises the posterior.

Method: polynomial identity, then z3 on every branch of the decoder's own code.
Covers: all weights; the posteriors for K ≤ 3 and T ≤ 3, and the decoder for K ≤ 2 and T ≤ 2.
"""

from functools import partial

import z3

from exacthmm.core.engine import best_paths
from exacthmm.core.engine.arithmetic import Arithmetic
from proofs.tools.polynomials import Quotient, indeterminates, trellis_of
from proofs.tools.smt import at_most, cases, prove, unknown_weights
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


def outweighs_every_path(weights):
    found, paths = best_paths.optima(Arithmetic(), weights.chain()), weights.paths()
    if not found.ends:
        return z3.Not(z3.Or([weight.positive for weight in paths.values()]))
    return z3.And([at_most(weight, paths[tuple(found.first())]) for weight in paths.values()])


def test_the_decoded_path_is_first_in_that_order():
    for widths in sizes(states=2, steps=2):
        cases(partial(outweighs_every_path, unknown_weights(widths)))
