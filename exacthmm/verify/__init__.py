"""Gives every printed value of a worked example a verdict and, if it is wrong, a likely cause."""

from exacthmm.verify.judge import verify_example
from exacthmm.verify.results import Report, Result

__all__ = ["Report", "Result", "verify_example"]
