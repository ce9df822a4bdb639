"""A case as one implementation receives it: rounded to its floats, and laid out its way."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from exacthmm.core import PARTS, Problem, Training
from exacthmm.oracle.cases.case import CheckCase, as_doubles, exact_values
from exacthmm.oracle.conventions import Conventions
from exacthmm.oracle.judging.reference import Array, Reference, reestimated
from exacthmm.oracle.operations import PATHS_ASKED, Operation

_WEIGHTS = ("initial", "transition", "emission", "final", "transitions")


class Instance:
    """`floats` holds the case's weights by name, and `problem` is exact on those very floats."""

    def __init__(self, case: CheckCase, conventions: Conventions, k: int = PATHS_ASKED) -> None:
        self.case = case
        self.conventions = conventions
        self.k = k
        self.floats: dict[str, Array] = {
            name: as_doubles(weights).astype(conventions.dtype).astype(np.float64)
            for name in _WEIGHTS
            if (weights := getattr(case, name)) is not None
        }

    @cached_property
    def problem(self) -> Problem:
        received = replace(self.case, **{name: exact_values(a) for name, a in self.floats.items()})
        return self.posed(received)

    def posed(self, case: CheckCase) -> Problem:
        """The problem that a case stands for under these conventions."""
        problem = case.problem(prior=self.conventions.first_transition)
        update = PARTS[1:] if self.conventions.keeps_initial else PARTS
        return replace(problem, training=Training(update))

    @cached_property
    def references(self) -> list[Reference]:
        """One for each sequence."""
        return [
            Reference(run, self.conventions.bounds(len(run), self.case.states, gain))
            for run, gain in zip(self.problem.runs, map(self._gain, self.case.sequences))  # noqa: B905
        ]

    @cached_property
    def reestimated(self) -> list[tuple[Array, Array]]:
        return reestimated(self.problem)

    def arguments(self, operation: Operation) -> dict[str, Any]:
        """What the function is called with, in order, as plain lists."""
        floats, sequences = self.floats, [list(each) for each in self.case.sequences]
        arguments: dict[str, Any] = {"initial": floats["initial"].tolist()}
        if operation.form == "trellis":
            transitions = floats.get("transitions")
            if transitions is None:
                transitions = np.tile(floats["transition"], (len(sequences[0]) - 1, 1, 1))
            return arguments | {
                "transitions": self.conventions.oriented(transitions).tolist(),
                "evidence": floats["emission"].T[sequences[0]].tolist(),
                "final": floats.get("final", np.ones(self.case.states)).tolist(),
            }
        arguments["transition"] = self.conventions.oriented(floats["transition"]).tolist()
        arguments["emission"] = floats["emission"].tolist()
        if operation.form == "batch":
            return arguments | {"sequences": sequences}
        arguments["observations"] = sequences[0]
        return arguments | ({"k": self.k} if operation.kind == "ranking" else {})

    @property
    def smallest_weight(self) -> float:
        """Of those that are positive."""
        return min(np.min(each, where=each > 0, initial=1) for each in self.floats.values())

    def _gain(self, sequence: Any) -> float:
        if self.case.final is None and max(map(np.max, self.floats.values())) <= 1:
            return 0.0
        above = {name: np.log(np.maximum(weights, 1)) for name, weights in self.floats.items()}
        moves = above.pop("transitions", above["transition"]).max() * len(sequence)
        ends = above["initial"].max() + np.max(above.get("final", 0))
        return float(ends + moves + above["emission"].max(axis=0)[list(sequence)].sum())
