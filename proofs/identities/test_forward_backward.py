"""At every step, forward × backward sums to the likelihood, and over it gives the smoothed
posterior.

Assumes, for the posterior, that the likelihood is not 0.

Method: polynomial identity.
Covers: all weights, K ≤ 3 and T ≤ 4; for the sum, by induction, every length for K ≤ 6.
"""

from operator import mul

from proofs.tools.polynomials import Quotient, indeterminates, trellis_of
from proofs.tools.weights import sizes


def test_each_product_is_the_mass_of_the_paths_through_its_vertex():
    for widths in sizes(states=3, steps=4):
        weights = indeterminates(widths)
        trellis, paths = trellis_of(weights), weights.paths()
        forward, backward, smoothed = trellis.forward(), trellis.backward(), trellis.smoothed()
        likelihood = sum(paths.values())
        for t, width in enumerate(widths):
            # 1. Each product sums the paths through one vertex.
            masses = [sum(w for path, w in paths.items() if path[t] == i) for i in range(width)]
            assert list(map(mul, forward[t], backward[t])) == masses

            # 2. Every path passes through exactly one vertex of the layer.
            assert sum(masses) == trellis.likelihood()

            # 3. P(zt | y) = P(zt, y) / P(y).
            assert smoothed[t] == [Quotient(mass, likelihood) for mass in masses]


def test_every_length():
    """Two neighbouring layers of any trellis form a trellis, with what lies outside in its ends."""
    for k in range(1, 7):
        window = trellis_of(indeterminates([k, k]))
        forward, backward = window.forward(), window.backward()

        # Base: at the last step, the sum is the likelihood.
        assert sum(map(mul, forward[1], backward[1])) == window.likelihood()

        # Step: it is the same one step earlier.
        assert sum(map(mul, forward[0], backward[0])) == sum(map(mul, forward[1], backward[1]))
