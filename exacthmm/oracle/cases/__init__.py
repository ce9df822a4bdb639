"""The cases that an implementation is given. A fixed case keeps its id and its numbers."""

from collections.abc import Collection, Iterator

from exacthmm.oracle.cases import large, small
from exacthmm.oracle.cases.case import GROUPS, CheckCase
from exacthmm.oracle.cases.seeded import random_cases

__all__ = ["GROUPS", "CheckCase", "fixed_cases", "random_cases"]

_BUILDERS = {
    "basic": small.basic,
    "zeros": small.zeros,
    "ties": small.ties,
    "batches": small.batches,
    "learning": small.learning,
    "wide": large.wide,
    "long": large.long,
    "range": large.out_of_range,
}


def fixed_cases(groups: Collection[str] = GROUPS) -> Iterator[CheckCase]:
    """The deterministic cases of these groups."""
    for group in GROUPS:
        if group in groups:
            yield from _BUILDERS[group]()
