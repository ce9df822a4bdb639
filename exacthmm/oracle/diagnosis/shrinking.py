"""Finds a case that shows the same fault and is small enough to work through on paper."""

import contextlib
import time
from collections.abc import Callable
from dataclasses import replace
from random import Random

from hypothesis import HealthCheck, Phase, Verbosity, find, settings
from hypothesis.errors import NoSuchExample

from exacthmm.oracle.cases import strategies
from exacthmm.oracle.cases.case import EXTREME, CheckCase
from exacthmm.oracle.cases.reductions import reductions, size
from exacthmm.oracle.judging.checks import Check
from exacthmm.oracle.judging.instance import Instance
from exacthmm.oracle.targets.target import Target

# Effort is counted in calls, so that a run repeats. The clock stops only a slow implementation.
_CALLS, _SECONDS = 700, 20.0
_EDGES_A_CALL = 300  # a larger case counts as several calls
_CALLS_A_CRASH = 80
_SETTINGS = settings(
    max_examples=200,
    database=None,
    deadline=None,
    derandomize=False,
    phases=(Phase.generate, Phase.shrink),
    suppress_health_check=list(HealthCheck),
    verbosity=Verbosity.quiet,
)


def shrink(target: Target, failure: Check, is_alike: Callable[[Check], bool]) -> Check:
    """The smallest failure found that `is_alike` accepts; at worst, the one given."""
    if failure.verdict == "timeout":
        return failure
    search, case = _Shrinker(target, failure, is_alike), failure.instance.case
    if case.group not in ("wide", *EXTREME) and failure.verdict != "crash":
        small = strategies.cases(
            max_sequences=min(len(case.sequences), 2),
            zeros=case.has_zeros,
            trellis=case.final is not None,
            varying=case.transitions is not None,
        )
        with contextlib.suppress(NoSuchExample):
            find(small, search.fails, settings=_SETTINGS, random=Random(0))
    # Hypothesis shrinks only what it drew itself, and it draws nothing long, wide or tiny.
    while search.reduce():
        pass
    return search.best


class _Shrinker:
    """Remembers every outcome, so that an implementation with a memory cannot seem flaky."""

    def __init__(self, target: Target, failure: Check, is_alike: Callable[[Check], bool]) -> None:
        self.target = target
        self.best = failure
        self.best_size = size(failure.instance.case)
        self.is_alike = is_alike
        self.outcomes: dict[object, bool] = {}
        self.calls = _CALLS
        self.deadline = time.monotonic() + _SECONDS

    @property
    def is_spent(self) -> bool:
        return self.calls <= 0 or time.monotonic() > self.deadline

    def reduce(self) -> bool:
        """Whether some reduction of the best case so far still fails."""
        for case in reductions(self.best.instance.case):
            if self.is_spent:
                return False
            if size(case) < self.best_size and self.fails(case):
                return True
        return False

    def fails(self, case: CheckCase) -> bool:
        key = (*map(tuple, case.rows()), *map(tuple, case.sequences))
        if key not in self.outcomes:
            self.outcomes[key] = not self.is_spent and self._tried(case)
        return self.outcomes[key]

    def _tried(self, case: CheckCase) -> bool:
        old = self.best.instance
        instance = Instance(replace(case, id=old.case.id), old.conventions)
        check = self.target.check(self.best.operation, instance)
        died = {"crash": _CALLS_A_CRASH, "timeout": _CALLS}.get(check.verdict, 0)
        self.calls -= 1 + case.work // _EDGES_A_CALL + died
        if check.verdict != self.best.verdict or not self.is_alike(check):
            return False
        if size(case) < self.best_size:
            self.best, self.best_size = check, size(case)
        return True
