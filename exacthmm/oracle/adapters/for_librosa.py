"""librosa.sequence.viterbi."""

from typing import Any

import librosa
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

NAME = f"librosa {librosa.__version__}"


def run(initial: Array, transition: Array, emission: Array, observations: Array) -> Any:
    evidence = emission[:, observations]
    return librosa.sequence.viterbi(evidence, transition, p_init=initial, return_logp=True)


def best_path(initial: Array, transition: Array, emission: Array, observations: Array) -> Any:
    return run(initial, transition, emission, observations)[0]


def best_path_log_probability(
    initial: Array, transition: Array, emission: Array, observations: Array
) -> Any:
    return run(initial, transition, emission, observations)[1]


# Compile now, so that the first case is not taken for a hang.
run(np.ones(1), np.ones((1, 1)), np.ones((1, 1)), np.zeros(1, int))
