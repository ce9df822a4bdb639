"""The functions that an implementation may offer. Each reports one of the table of quantities."""

from dataclasses import dataclass, replace
from typing import Literal

from exacthmm.errors import one_of
from exacthmm.oracle.cases.case import EXTREME, CheckCase
from exacthmm.oracle.conventions import Conventions

Kind = Literal["score", "logs", "posterior", "path", "modes", "modes_score", "ranking", "model"]
Form = Literal["sequence", "batch", "trellis"]

PATHS_ASKED = 5  # the `k` of `top_paths`


@dataclass(frozen=True)
class Operation:
    """`form` says what the function takes, and `kind` how its answer is read and judged."""

    name: str
    quantity: str
    kind: Kind
    form: Form = "sequence"
    home: str | None = None  # skipping this group skips the whole operation

    @property
    def parameters(self) -> tuple[str, ...]:
        if self.form == "trellis":
            return "initial", "transitions", "evidence", "final"
        data = "sequences" if self.form == "batch" else "observations"
        return ("initial", "transition", "emission", data) + ("k",) * (self.kind == "ranking")

    @property
    def gives_logs(self) -> bool:
        return self.kind in ("score", "logs", "modes_score")

    @property
    def gives_paths(self) -> bool:
        return self.kind in ("path", "modes", "ranking")

    def takes(self, case: CheckCase, conventions: Conventions) -> bool:
        """Whether the operation is tried on this case."""
        if self.form == "batch":
            return case.final is None and case.group in (self.home, "wide", *EXTREME)
        if len(case.sequences) > 1 or case.group in ("batches", "learning"):
            return False
        if self.form == "trellis":
            return conventions.time_varying or case.transitions is None
        return case.final is None and (self.kind != "ranking" or case.work <= 10_000)


_OF_ONE_SEQUENCE = (
    Operation("log_likelihood", "likelihood", "score"),
    Operation("best_path", "best_path", "path"),
    Operation("best_path_log_probability", "best_path_probability", "score"),
    Operation("filtered", "filtered", "posterior"),
    Operation("smoothed", "smoothed", "posterior"),
    Operation("pairwise", "pairwise", "posterior"),
    Operation("log_forward", "forward", "logs"),
    Operation("log_backward", "backward", "logs"),
)
_TABLE = (
    *_OF_ONE_SEQUENCE,
    Operation("posterior_path", "posterior_path", "modes"),
    Operation("posterior_path_log_probability", "path_probability", "modes_score"),
    Operation("top_paths", "top_paths", "ranking"),
    Operation("batch_log_likelihood", "likelihood", "score", "batch", home="batches"),
    Operation("batch_best_path", "best_path", "path", "batch", home="batches"),
    Operation("reestimate", "reestimated", "model", "batch", home="learning"),
    *(replace(each, name=f"trellis_{each.name}", form="trellis") for each in _OF_ONE_SEQUENCE),
)
OPERATIONS: dict[str, Operation] = {operation.name: operation for operation in _TABLE}


def operation_named(name: str) -> Operation:
    return OPERATIONS[one_of(OPERATIONS, "operation", name)]
