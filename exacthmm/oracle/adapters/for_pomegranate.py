"""pomegranate's DenseHMM, with end weights of 1 in place of its default of 1/K."""

from importlib.metadata import version
from typing import Any

import torch
from numpy.typing import NDArray
from pomegranate.distributions import Categorical
from pomegranate.hmm import DenseHMM

Array = NDArray[Any]

NAME = f"pomegranate {version('pomegranate')}"
DTYPE = "float32"

torch.set_num_threads(1)  # on arrays this small, more threads only wait for each other


def dense(initial: Array, transition: Array, emission: Array) -> Any:
    distributions = [Categorical(row[None]) for row in emission]
    return DenseHMM(distributions, transition, initial, ends=torch.ones(len(initial)))


def batch(observations: Array) -> Any:
    return torch.tensor(observations)[None, :, None]


def log_likelihood(
    initial: Array, transition: Array, emission: Array, observations: Array, build: Any = dense
) -> Any:
    return build(initial, transition, emission).log_probability(batch(observations))[0]


def smoothed(
    initial: Array, transition: Array, emission: Array, observations: Array, build: Any = dense
) -> Any:
    return build(initial, transition, emission).predict_proba(batch(observations))[0]


def best_path(
    initial: Array, transition: Array, emission: Array, observations: Array, build: Any = dense
) -> Any:
    return build(initial, transition, emission).viterbi(batch(observations))[0]
