"""The forward total is the sum over all paths. For one observation it holds no transition.

Method: polynomial identity.
Covers: all weights, K ≤ 4 and T ≤ 6; by induction, every length for K ≤ 6.
"""

from exacthmm.core.engine.recurrence import last_column
from exacthmm.core.engine.semirings import SUM_PRODUCT
from proofs.tools.polynomials import free_hmm, indeterminates, trellis_of
from proofs.tools.weights import sizes


def test_the_total_is_the_sum_over_paths():
    for widths in [*sizes(states=4, steps=6), [1, 3, 2, 4]]:
        weights = indeterminates(widths)
        assert trellis_of(weights).likelihood() == sum(weights.paths().values())


def test_every_length():
    """Claim: cell j of a forward column is the sum over the prefixes that end in j."""
    for k in range(1, 7):
        # Base: the only such prefix is j itself.
        weights = indeterminates([k])
        assert last_column(SUM_PRODUCT, weights.chain()) == list(weights.prefixes(1).values())

        # Step: let `before` be those sums. Extending every prefix that ends in i multiplies each,
        # and so their sum, by the same two weights.
        weights = indeterminates([k, k])
        before = weights.initial
        chain = weights._replace(evidence=[[1] * k, weights.evidence[1]]).chain()
        assert last_column(SUM_PRODUCT, chain) == [
            sum(weights.extended(before[i], i, j) for i in range(k)) for j in range(k)
        ]


def test_one_observation_holds_no_transition():
    for k in range(1, 7):
        hmm = free_hmm(states=k, symbols=2)
        expected = sum(start * row[0] for start, row in zip(hmm.initial, hmm.emission, strict=True))
        assert hmm.observe([0]).likelihood() == expected
