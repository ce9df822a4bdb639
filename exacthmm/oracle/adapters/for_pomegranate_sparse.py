"""pomegranate's SparseHMM, with an edge for each positive transition."""

from functools import partial

import for_pomegranate as dense
import numpy as np
import torch
from pomegranate.distributions import Categorical
from pomegranate.hmm import SparseHMM

NAME, DTYPE = dense.NAME, dense.DTYPE


def sparse(initial, transition, emission):
    states = [Categorical(row[None]) for row in emission]
    edges = [(states[i], states[j], float(transition[i, j])) for i, j in np.argwhere(transition)]
    return SparseHMM(states, edges, initial, ends=torch.ones(len(initial)))


log_likelihood = partial(dense.log_likelihood, build=sparse)
smoothed = partial(dense.smoothed, build=sparse)
best_path = partial(dense.best_path, build=sparse)
