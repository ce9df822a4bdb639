"""pomegranate's SparseHMM, with an edge for each positive transition."""

from functools import partial
from typing import Any

import for_pomegranate as dense  # type: ignore[import-not-found]
import numpy as np
import torch
from numpy.typing import NDArray
from pomegranate.distributions import Categorical
from pomegranate.hmm import SparseHMM

Array = NDArray[Any]

NAME, DTYPE = dense.NAME, dense.DTYPE


def sparse(initial: Array, transition: Array, emission: Array) -> Any:
    states = [Categorical(row[None]) for row in emission]
    edges = [(states[i], states[j], float(transition[i, j])) for i, j in np.argwhere(transition)]
    return SparseHMM(states, edges, initial, ends=torch.ones(len(initial)))


log_likelihood = partial(dense.log_likelihood, build=sparse)
smoothed = partial(dense.smoothed, build=sparse)
best_path = partial(dense.best_path, build=sparse)
