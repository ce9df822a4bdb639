"""Looks up single values, computing each table or step only once."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from exacthmm.core.problem import Problem, Query
from exacthmm.errors import ZeroEvidenceError
from exacthmm.quantities import QUANTITIES, Quantity

_STEPS_ASKED_ALONE = 3  # after so many, the whole table is the quicker way
_SHORT = 64  # steps; a table this short is always computed whole


class Tables:
    """Cells of the tables that `compute` gives, which are shaped like those of `Quantity.table`."""

    def __init__(self, problem: Problem, compute: Callable[[Quantity, Query], Any]) -> None:
        self.problem = problem
        self.compute = compute
        self._known: dict[tuple[str, Query], Any] = {}
        self._asked: dict[tuple[str, Query], set[int]] = {}

    def cell(self, quantity: Quantity, query: Query) -> Any:
        """One value, or the ZeroEvidenceError where there is none."""
        row = self._row(quantity, query.at(state=None, to=None, symbol=None))
        if row is None or isinstance(row, ZeroEvidenceError):
            return row
        return quantity.pick(row, self.problem, query)

    def _row(self, quantity: Quantity, query: Query) -> Any:
        if "t" not in quantity.axes or query.t is None:
            return self._table(quantity, query)
        whole, steps = query.at(t=None), quantity.steps(self.problem, query)
        asked = self._asked.setdefault((quantity.name, whole), set())
        asked.add(query.t)
        if query.t in steps and (len(steps) <= _SHORT or len(asked) > _STEPS_ASKED_ALONE):
            table = self._table(quantity, whole)
            if not isinstance(table, ZeroEvidenceError):  # or else an early step may still exist
                index = query.t - steps.start
                return table[index] if table is not None and index < len(table) else None
        return self._table(quantity, query)

    def _table(self, quantity: Quantity, query: Query) -> Any:
        key = quantity.name, query
        if key not in self._known:
            try:
                self._known[key] = self.compute(quantity, query)
            except ZeroEvidenceError as error:
                self._known[key] = error
        return self._known[key]


class Truth(Tables):
    """The right values: exact where that is cheap, and otherwise enclosed."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem, self._right_table)

    def _right_table(self, quantity: Quantity, query: Query) -> Any:
        if quantity.kind == "paths":
            return [self.problem.after(query.iteration).run(query.sequence).best_path()]
        return quantity.table(self.problem, query, lazy=True)

    def cell(self, quantity: Quantity, query: Query) -> Any:
        if quantity.name == "likelihood" and query.t is not None:
            quantity = QUANTITIES["prefix_likelihood"]
        value = super().cell(quantity, query)
        is_constant = getattr(value, "is_Rational", False)  # a symbolic model has such cells too
        return Fraction(value.p, value.q) if is_constant else value
