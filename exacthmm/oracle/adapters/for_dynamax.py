"""dynamax's inference functions, in JAX's default precision."""

from importlib.metadata import version
from typing import Any

import numpy as np
from dynamax.hidden_markov_model import hmm_filter, hmm_posterior_mode, hmm_smoother
from numpy.typing import NDArray

Array = NDArray[Any]

NAME = f"dynamax {version('dynamax')}"
DTYPE = "float32"


def log_likelihood(initial: Array, transition: Array, emission: Array, observations: Array) -> Any:
    return hmm_filter(initial, transition, np.log(emission.T[observations])).marginal_loglik


def filtered(initial: Array, transition: Array, emission: Array, observations: Array) -> Any:
    return hmm_filter(initial, transition, np.log(emission.T[observations])).filtered_probs


def smoothed(initial: Array, transition: Array, emission: Array, observations: Array) -> Any:
    return hmm_smoother(initial, transition, np.log(emission.T[observations])).smoothed_probs


def best_path(initial: Array, transition: Array, emission: Array, observations: Array) -> Any:
    return hmm_posterior_mode(initial, transition, np.log(emission.T[observations]))
