"""Traceback returns a best path, which uses no zero weight; of tied paths, the first from the end.

"First from the end" is the tie rule: the first best final state, then the first maximising
predecessor. Assumes that no weight is negative. Where every path weighs 0, none is returned.

Method: z3, on every branch of the decoder's own code.
Covers: all weights, zeros included, for K = 2 with T ≤ 3 and for K = 3 with T ≤ 2.
"""

from functools import partial

import z3

from exacthmm.core.engine import best_paths
from exacthmm.core.engine.arithmetic import Arithmetic
from proofs.tools.smt import MAXIMUM, cases, equal, unknown_weights


def decodes_rightly(weights, is_best, sparse):
    found = best_paths.optima(Arithmetic(), weights.chain(sparse))
    listed = [tuple(path) for path in found]

    # 1. The paths come once each, ordered from the end, and traceback gives the first.
    assert listed == sorted(set(listed), key=lambda path: path[::-1])
    assert bool(found.ends) == bool(listed)
    if listed:
        assert tuple(found.first()) == listed[0]

    # 2. A path is listed exactly if it is best.
    return z3.And([best if path in listed else z3.Not(best) for path, best in is_best.items()])


def test_the_decoder_lists_exactly_the_best_paths():
    dense = [[1], [2], [3], [1, 1], [2, 2], [2, 2, 2], [3, 3]]
    for widths, sparse in [*((widths, False) for widths in dense), ([2, 2], True)]:
        weights = unknown_weights(widths)
        by_path = weights.paths()
        largest = MAXIMUM.total(by_path.values())

        # A product is positive only if every factor is, so a best path uses no zero weight.
        is_best = {path: z3.And(w.positive, equal(w, largest)) for path, w in by_path.items()}
        cases(partial(decodes_rightly, weights, is_best, sparse))
