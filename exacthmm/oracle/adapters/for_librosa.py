"""librosa.sequence.viterbi."""

import librosa
import numpy as np

NAME = f"librosa {librosa.__version__}"


def run(initial, transition, emission, observations):
    evidence = emission[:, observations]
    return librosa.sequence.viterbi(evidence, transition, p_init=initial, return_logp=True)


def best_path(initial, transition, emission, observations):
    return run(initial, transition, emission, observations)[0]


def best_path_log_probability(initial, transition, emission, observations):
    return run(initial, transition, emission, observations)[1]


# Compile now, so that the first case is not taken for a hang.
run(np.ones(1), np.ones((1, 1)), np.ones((1, 1)), [0])
