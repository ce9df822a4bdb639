"""What can be said about one answer."""

from dataclasses import dataclass
from typing import Any

from exacthmm.oracle.judging.instance import Instance
from exacthmm.oracle.operations import Operation
from exacthmm.oracle.protocol import Reply

# From the best to the worst.
PASSING = {
    "right": "within the rounding bound, or the reference's own best path",
    "tied": "another path of exactly the best weight",
    "within-rounding": "a path that is worse than the best by no more than rounding explains",
    "undefined": "there is no answer, and the implementation says so",
    "unjudged": "at this precision, rounding could explain any answer",
}
FAILING = {
    "wrong": "a value is further off than rounding explains",
    "suboptimal": "a better path exists",
    "impossible": "the path has weight 0",
    "zero-evidence": "an impossible sequence is given a likelihood or a posterior",
    "nan": "NaN stands where a number is due",
    "shape": "the answer has the wrong shape or type",
    "exception": "an exception is raised",
    "crash": "the process ended",
    "timeout": "no answer came in time",
}
ABOUT_VALUES = ("wrong", "suboptimal", "impossible", "zero-evidence", "nan")
SEVERITY = {verdict: rank for rank, verdict in enumerate([*PASSING, *reversed(FAILING)])}


@dataclass(frozen=True)
class Judgement:
    """`expected` and `got` are in the implementation's own base and numbering.

    For numbers, `error` is that of the worst one and `tolerance` its bound, both in natural units.
    With the verdict `undefined`, `detail` is how the implementation said so.
    """

    verdict: str
    detail: str = ""
    expected: Any = None
    got: Any = None
    error: float = 0.0
    tolerance: float = 0.0

    @property
    def ok(self) -> bool:
        return self.verdict in PASSING


@dataclass(frozen=True)
class Check:
    """One call and its judgement."""

    operation: Operation
    instance: Instance
    reply: Reply
    judgement: Judgement

    @property
    def ok(self) -> bool:
        return self.judgement.ok

    @property
    def verdict(self) -> str:
        return self.judgement.verdict

    @property
    def group(self) -> str:
        return self.instance.case.group
