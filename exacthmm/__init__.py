"""Exact verification of hidden Markov models and weighted trellises."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from exacthmm.core.enumeration import Enumeration
from exacthmm.core.hmm import HMM
from exacthmm.core.irrational import Irrational
from exacthmm.core.learning import Parameters
from exacthmm.core.trellis import Trellis
from exacthmm.errors import ExactHMMError, InputError, TooLargeError, ZeroEvidenceError

if TYPE_CHECKING:
    from exacthmm.core.intervals import best_path_intervals
    from exacthmm.files.examples import load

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
_ON_DEMAND = {"best_path_intervals": "core.intervals", "load": "files.examples"}


def __getattr__(name: str) -> Any:
    if name not in _ON_DEMAND:
        raise AttributeError(f"module 'exacthmm' has no attribute {name!r}")
    return getattr(import_module(f"exacthmm.{_ON_DEMAND[name]}"), name)
