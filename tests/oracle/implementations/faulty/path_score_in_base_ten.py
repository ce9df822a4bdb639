"""Viterbi works with log10 and returns its score unconverted."""

import _pieces
import numpy as np

CAUSE = "log-base"
LOGIC = True


@np.errstate(divide="ignore")
def best_path_log_probability(initial, transition, emission, observations):
    frames = np.log10(emission).T[observations]
    delta, _ = _pieces.viterbi(np.log10(initial), np.log10(transition), frames)
    return delta[-1].max()
