"""The last forward column, normalised, is both the filtered and the smoothed posterior.

Assumes no end weights, and a likelihood that is not 0.

Method: polynomial identity.
Covers: all weights, K ≤ 3 and T ≤ 4.
"""

from proofs.tools.polynomials import Quotient, indeterminates, trellis_of
from proofs.tools.weights import sizes


def test_nothing_is_left_to_learn_at_the_last_step():
    for widths in sizes(states=3, steps=4):
        trellis = trellis_of(indeterminates(widths)._replace(final=[1] * widths[-1]))
        last = trellis.forward()[-1]
        normalised = [Quotient(cell, sum(last)) for cell in last]
        assert trellis.filtered()[-1] == normalised
        assert trellis.smoothed()[-1] == normalised
