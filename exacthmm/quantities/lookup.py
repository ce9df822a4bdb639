"""Looks up single values, computing each table or step only once."""

from collections.abc import Callable, Hashable
from fractions import Fraction
from typing import Any

from exacthmm.core import Form, Problem, Query, Value, Values
from exacthmm.errors import ZeroEvidenceError
from exacthmm.quantities import QUANTITIES, Quantity
from exacthmm.quantities.expressions import Cell

_STEPS_ASKED_ALONE = 3  # after so many, the whole table is the quicker way
_SHORT = 64  # steps; a table this short is always computed whole


class Tables:
    """Cells of the tables that `compute` gives, which are shaped like those of `Quantity.table`."""

    def __init__(self, problem: Problem, compute: Callable[[Quantity, Query], Values]) -> None:
        self.problem = problem
        self.compute = compute
        self._known: dict[tuple[str, Query], Values] = {}
        self._asked: dict[tuple[str, Query], set[int]] = {}

    def cell(self, quantity: Quantity, query: Query) -> Values:
        """One value, or the ZeroEvidenceError where there is none."""
        row = self._row(quantity, query.row)
        if row is None or isinstance(row, ZeroEvidenceError):
            return row
        return quantity.pick(row, self.problem, query)

    def _row(self, quantity: Quantity, query: Query) -> Values:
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

    def _table(self, quantity: Quantity, query: Query) -> Values:
        key = quantity.name, query
        if key not in self._known:
            try:
                self._known[key] = self.compute(quantity, query)
            except ZeroEvidenceError as error:
                self._known[key] = error
        return self._known[key]


class Truth(Tables):
    """The right values: by default exact where that is cheap, and otherwise enclosed."""

    def __init__(self, problem: Problem, lazy: bool = True) -> None:
        form = Form(lazy=True) if lazy else Form()
        super().__init__(problem, lambda quantity, query: quantity.table(problem, query, **form))
        self.mistaken: dict[Hashable, Any] = {}  # what mistakes give, for whoever tries them

    def table(self, quantity: Quantity, query: Query) -> Values:
        """As `Quantity.table`, but computed once."""
        if isinstance(table := self._table(quantity, query), ZeroEvidenceError):
            raise table.with_traceback(None)
        return table

    def of(self, cell: Cell) -> Value:
        return self.cell(QUANTITIES[cell.name], cell.query)

    def cell(self, quantity: Quantity, query: Query) -> Value:
        name, query = quantity.cell(query)
        value = super().cell(QUANTITIES.get(name, quantity), query)
        is_constant = getattr(value, "is_Rational", False)  # a symbolic model has such cells too
        return Fraction(value.p, value.q) if is_constant else value
