"""An HMM's trellis has one path for each hidden path z, and its edges multiply to P(y given z)
P(z).

The edge from l into k at step t weighs transition(l, k) × emission(k, yt), so decoding is the
search for the heaviest path.

Method: polynomial identity.
Covers: all weights and all observations, K ≤ 3, M = 2 and T ≤ 3.
"""

from itertools import pairwise, product
from math import prod

from proofs.tools.polynomials import free_hmm


def test_a_path_weighs_its_joint_probability():
    for k, length in product(range(1, 4), range(1, 4)):
        hmm = free_hmm(states=k, symbols=2)
        for y in product(hmm.symbols, repeat=length):
            run = hmm.observe(y)
            source, edges = run.forward(t=1), run.edge_weight()

            # 1. The graph has a row for each state and a column for each observation.
            assert run.layers == [hmm.states] * length

            # 2. Each edge weighs transition × emission.
            for t, i, j in product(range(1, length), hmm.states, hmm.states):
                assert edges[t - 1][i][j] == hmm.transition[i][j] * hmm.emission[j][y[t]]

            # 3. Along a path, the transitions give P(z) and the emissions give P(y | z).
            for z in product(hmm.states, repeat=length):
                prior = hmm.initial[z[0]] * prod(hmm.transition[i][j] for i, j in pairwise(z))
                given = prod(hmm.emission[i][symbol] for i, symbol in zip(z, y, strict=True))
                along = source[z[0]] * prod(edges[t][i][j] for t, (i, j) in enumerate(pairwise(z)))
                assert along == prior * given == run.path_probability(z)
