"""A problem by brute force."""

from functools import cache

from exacthmm.core.enumeration import Enumeration
from exacthmm.core.problem import Problem, Query


class Enumerated:
    """Visits the paths of each sequence once."""

    def __init__(self, problem: Problem) -> None:
        self._of = cache(lambda sequence: problem.run(sequence).enumerate())

    def of(self, query: Query) -> Enumeration:
        return self._of(query.sequence)
