"""Exact verification of hidden Markov models and weighted trellises."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from exacthmm.core.enumeration import Enumeration
from exacthmm.core.models.hmm import HMM
from exacthmm.core.models.learning import Parameters
from exacthmm.core.models.trellis import Trellis
from exacthmm.core.numbers.irrational import Irrational
from exacthmm.errors import ExactHMMError, InputError, TooLargeError, ZeroEvidenceError

if TYPE_CHECKING:
    from exacthmm.core.parametric.intervals import best_path_intervals
    from exacthmm.files.loading import load

__all__ = [
    "HMM",
    "Enumeration",
    "ExactHMMError",
    "InputError",
    "Irrational",
    "Parameters",
    "TooLargeError",
    "Trellis",
    "ZeroEvidenceError",
    "best_path_intervals",
    "load",
]

# These bring in sympy or YAML, which most programs never need.
_ON_DEMAND = {"best_path_intervals": "core.parametric.intervals", "load": "files.loading"}


def __getattr__(name: str) -> Any:
    if name not in _ON_DEMAND:
        raise AttributeError(f"module 'exacthmm' has no attribute {name!r}")
    return getattr(import_module(f"exacthmm.{_ON_DEMAND[name]}"), name)
