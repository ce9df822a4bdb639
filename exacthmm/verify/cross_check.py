"""A second opinion on small examples: the claimed quantities again, by visiting every path."""

from math import prod
from typing import Any

from exacthmm.core.engine.arithmetic import INTEGERS, IRRATIONALS
from exacthmm.core.models.trellis import Trellis
from exacthmm.errors import ZeroEvidenceError
from exacthmm.files.examples.example import Example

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
    asked = {
        (statement.quantity.name, statement.query.path, statement.query.sequence or 1)
        for claim in example.claims
        for statement in claim.statements
    }
    for sequence, run in enumerate(runs, start=1):
        _compare(run, {(name, path) for name, path, of in asked if of == sequence})
    return paths


def _compare(run: Trellis, asked: set[tuple[str, Any]]) -> None:
    brute = run.enumerate()
    for name, path in asked | {("likelihood", None)}:
        if hasattr(brute, name) and name != "top_paths":
            ours, theirs = (_outcome(each, name, path) for each in (run, brute))
            if ours != theirs:
                raise AssertionError(f"`{name}` differs from enumeration: {ours} != {theirs}")


def _outcome(subject: object, name: str, path: Any) -> Any:
    try:
        answer = getattr(subject, name)(*([] if path is None else [path]))
    except ZeroEvidenceError as error:
        return error.args
    return list(answer) if name == "best_paths" else answer
