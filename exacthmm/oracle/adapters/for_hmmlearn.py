"""hmmlearn's CategoricalHMM, in its default log mode."""

from typing import Any

import hmmlearn
import numpy as np
from hmmlearn.hmm import CategoricalHMM
from numpy.typing import NDArray

Array = NDArray[Any]

NAME = f"hmmlearn {hmmlearn.__version__}"


def build(initial: Array, transition: Array, emission: Array, mode: str) -> Any:
    states, symbols = emission.shape
    model = CategoricalHMM(
        states, n_features=symbols, n_iter=1, init_params="", implementation=mode
    )
    model.startprob_, model.transmat_, model.emissionprob_ = initial, transition, emission
    return model


def log_likelihood(
    initial: Array, transition: Array, emission: Array, observations: Array, mode: str = "log"
) -> Any:
    return build(initial, transition, emission, mode).score(observations[:, None])


def smoothed(
    initial: Array, transition: Array, emission: Array, observations: Array, mode: str = "log"
) -> Any:
    return build(initial, transition, emission, mode).predict_proba(observations[:, None])


def best_path(initial: Array, transition: Array, emission: Array, observations: Array) -> Any:
    return build(initial, transition, emission, "log").decode(observations[:, None])[1]


def best_path_log_probability(
    initial: Array, transition: Array, emission: Array, observations: Array
) -> Any:
    return build(initial, transition, emission, "log").decode(observations[:, None])[0]


def posterior_path(initial: Array, transition: Array, emission: Array, observations: Array) -> Any:
    model = build(initial, transition, emission, "log")
    return model.decode(observations[:, None], algorithm="map")[1]


def posterior_path_log_probability(
    initial: Array, transition: Array, emission: Array, observations: Array
) -> Any:
    model = build(initial, transition, emission, "log")
    return model.decode(observations[:, None], algorithm="map")[0]


def batch_best_path(
    initial: Array, transition: Array, emission: Array, sequences: list[Array]
) -> Any:
    lengths = [len(sequence) for sequence in sequences]
    model = build(initial, transition, emission, "log")
    states = model.predict(np.concatenate(sequences)[:, None], lengths)
    return np.split(states, np.cumsum(lengths)[:-1])


def reestimate(
    initial: Array, transition: Array, emission: Array, sequences: list[Array], mode: str = "log"
) -> Any:
    model = build(initial, transition, emission, mode)
    model.fit(np.concatenate(sequences)[:, None], [len(sequence) for sequence in sequences])
    return model.startprob_, model.transmat_, model.emissionprob_
