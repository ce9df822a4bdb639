"""pytorch-crf's CRF, whose scores are the logarithms of a trellis's weights."""

from typing import Any

import torch
import torchcrf
from numpy.typing import NDArray

Array = NDArray[Any]

NAME = f"pytorch-crf {torchcrf.__version__}"
DTYPE = "float32"
TIME_VARYING = False

torch.set_num_threads(1)  # on arrays this small, more threads only wait for each other


def build(initial: Array, transitions: Array, evidence: Array, final: Array) -> Any:
    crf = torchcrf.CRF(len(initial)).requires_grad_(False)
    crf.start_transitions.copy_(torch.tensor(initial).log())
    crf.end_transitions.copy_(torch.tensor(final).log())
    if len(transitions):
        crf.transitions.copy_(torch.tensor(transitions[0]).log())
    return crf, torch.tensor(evidence).log()[:, None], torch.ones(len(evidence), 1, dtype=bool)


def trellis_log_likelihood(
    initial: Array, transitions: Array, evidence: Array, final: Array
) -> Any:
    crf, scores, mask = build(initial, transitions, evidence, final)
    # The public call gives only a path's score less this total.
    return crf._compute_normalizer(scores, mask)[0]


def trellis_best_path(initial: Array, transitions: Array, evidence: Array, final: Array) -> Any:
    crf, scores, mask = build(initial, transitions, evidence, final)
    return crf.decode(scores, mask)[0]
