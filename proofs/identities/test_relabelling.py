"""Relabelling the states changes no likelihood, so fitted labels carry no meaning.

Method: polynomial identity.
Covers: all weights and relabellings, K ≤ 3 and T ≤ 4; by induction, every length for K ≤ 4.
"""

from itertools import permutations

from proofs.tools.polynomials import indeterminates, trellis_of
from proofs.tools.weights import Weights, sizes


def relabelled(weights, order):
    def moved(row):
        return [row[state] for state in order]

    return Weights(
        moved(weights.initial),
        [moved([moved(row) for row in matrix]) for matrix in weights.transitions],
        [moved(row) for row in weights.evidence],
        moved(weights.final),
    )


def test_the_likelihood_is_unchanged():
    for widths in sizes(states=3, steps=4):
        weights = indeterminates(widths)
        likelihood = trellis_of(weights).likelihood()
        for order in permutations(range(widths[0])):
            assert trellis_of(relabelled(weights, order)).likelihood() == likelihood


def test_every_length():
    """Claim: relabelling only reorders each forward column, which leaves the last sum alone."""
    for k in range(1, 5):
        window = indeterminates([k, k])
        for order in permutations(range(k)):
            ours, theirs = trellis_of(window), trellis_of(relabelled(window, order))

            # Base, and step: the first column here is arbitrary, and the second follows from it.
            for column, reordered in zip(ours.forward(), theirs.forward(), strict=True):
                assert reordered == [column[state] for state in order]
            assert theirs.likelihood() == ours.likelihood()
