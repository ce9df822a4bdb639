"""The product of the per-step scale factors is the likelihood.

Assumes no end weights, and a likelihood that is not 0.

Method: polynomial identity.
Covers: all weights, K ≤ 3 and T ≤ 5.
"""

from proofs.tools.polynomials import Quotient, indeterminates, trellis_of
from proofs.tools.weights import sizes


def test_the_product_telescopes():
    for widths in sizes(states=3, steps=5):
        weights = indeterminates(widths)._replace(final=[1] * widths[-1])
        trellis = trellis_of(weights)
        first, *later = trellis.scale_factor()

        # 1. The first factor is P(y1).
        product = sum(weights.prefixes(1).values())
        assert first == product

        # 2. Each later factor takes the product so far, P(y1..t-1), to P(y1..t).
        for t, factor in enumerate(later, start=2):
            following = sum(weights.prefixes(t).values())
            assert factor == Quotient(following, product)
            product = following

        # 3. The last product is P(y).
        assert product == trellis.likelihood()
