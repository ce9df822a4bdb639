"""A second opinion on small examples: the claimed quantities again, by visiting every path."""

from collections.abc import Callable, Iterator
from math import prod

from exacthmm.core import Query
from exacthmm.core.engine.arithmetic import INTEGERS, IRRATIONALS
from exacthmm.errors import ZeroEvidenceError
from exacthmm.files.examples.example import Example
from exacthmm.quantities import QUANTITIES

_MOST_PATHS = {INTEGERS: 1_000, IRRATIONALS: 100}
_LONGEST = 20


def cross_check(example: Example) -> int:
    """How many paths were enumerated; 0 for an example that is too large.

    A disagreement would be a fault in exacthmm itself, so it raises AssertionError.
    """
    runs = example.problem.runs
    if not runs or any(len(run) > _LONGEST for run in runs):
        return 0
    paths = sum(prod(map(len, run.labels)) for run in runs)
    if paths > _MOST_PATHS.get(runs[0].arithmetic, 0):
        return 0
    enumerations = [run.enumerate() for run in runs]
    claimed = (statement for claim in example.claims for statement in claim.statements)
    asked = {
        (s.quantity, Query(path=s.query.path, sequence=s.query.sequence or 1)) for s in claimed
    }
    totals = {(QUANTITIES["likelihood"], Query(sequence=n + 1)) for n in range(len(runs))}
    for quantity, query in asked | totals:
        if quantity.enumerate is not None:
            ours = _outcome(quantity.table, example.problem, query)
            theirs = _outcome(quantity.enumerate, enumerations[(query.sequence or 1) - 1], query)
            if ours != theirs:
                raise AssertionError(f"`{quantity.name}`: {ours}, but by enumeration {theirs}")
    return paths


def _outcome(compute: Callable[..., object], *arguments: object) -> object:
    try:
        answer = compute(*arguments)
    except ZeroEvidenceError as error:
        return error.args
    return list(answer) if isinstance(answer, Iterator) else answer
