"""The likelihoods of all observation sequences of one length sum to 1.

Assumes that every row sums to 1, and no end weights.

Method: polynomial identity.
Covers: all HMMs with K ≤ 3, M = 2 and T ≤ 3; by induction, every length for K ≤ 4 and M ≤ 4.
"""

from itertools import product

import sympy

from exacthmm import HMM
from proofs.tools.polynomials import general_hmm


def test_the_likelihoods_sum_to_one():
    for k, length in product(range(1, 4), range(1, 4)):
        hmm = general_hmm(states=k, symbols=2)
        sequences = product(hmm.symbols, repeat=length)
        assert sympy.Add(*(hmm.observe(y).likelihood() for y in sequences)) == 1


def test_every_length():
    for k, m in product(range(1, 5), range(1, 5)):
        # Base: one observation.
        hmm = general_hmm(states=k, symbols=m)
        assert sympy.Add(*(hmm.observe([y]).likelihood() for y in hmm.symbols)) == 1

        # Step: whatever the forward column of a sequence, its M continuations share out its sum.
        column = sympy.symbols(f"column:{k}")
        onward = HMM(column, hmm.transition, hmm.emission, stochastic=False)
        assert sum(onward.observe([None, y]).likelihood() for y in hmm.symbols) == sum(column)
