"""What a person gets who works each value from the rounded values before it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import prod
from typing import Any, NamedTuple

from exacthmm import limits
from exacthmm.core import Query, Rounding, Value, Values, power
from exacthmm.core.engine.chain import Weight
from exacthmm.errors import InputError
from exacthmm.quantities import QUANTITIES, Quantity
from exacthmm.quantities.expressions import Cell, Expression, Sign
from exacthmm.quantities.workings import Evaluator

OPERATIONS: dict[Sign, Callable[[list[Value]], Value]] = {
    "+": sum,
    "x": prod,
    "/": lambda pair: Fraction(1) * pair[0] / pair[1],
    "max": lambda values: max(values, default=0),
}


class Worked(NamedTuple):
    """An exact value, and whoever printed the values that it was worked from."""

    value: Value
    sources: frozenset[Any] = frozenset()


@dataclass
class Sheet(Evaluator[Worked]):
    """A cell that is not `printed` on the sheet is worked out and rounded when it is needed."""

    rounding: Callable[[Quantity, Query], Rounding]
    printed: Callable[[Cell], Worked | None] = lambda _: None

    def table(self, quantity: Quantity, query: Query, axes: Sequence[str] | None = None) -> Values:
        """Like `Quantity.table`, as Decimals."""
        if axes is None:
            axes = [axis for axis in quantity.axes if axis != "t" or query.t is None]
        if axes:
            names = quantity.names_along(self.workings.problem, query, axes[0])
            return [self.table(quantity, query.at(**{axes[0]: name}), axes[1:]) for name in names]
        try:
            return self.rounding(quantity, query)(self.evaluate(quantity.cell(query)).value)
        except ZeroDivisionError:
            message = f"rounding leaves only zeros to divide by in `{quantity.name}`"
            raise InputError(f"{message}; keep more digits, or use `--digits`") from None

    def of_weight(self, weight: Weight) -> Worked:
        return Worked(weight)

    def of_term(self, sign: Sign, operands: Sequence[Expression]) -> Worked:
        parts = [self.operand(operand) for operand in operands]
        sources = frozenset[Any]().union(*(part.sources for part in parts))
        return Worked(OPERATIONS[sign]([part.value for part in parts]), sources)

    def of_cell(self, cell: Cell) -> Worked:
        if (found := self.printed(cell)) is not None:
            return found
        value, sources = self.by_hand(cell)
        rounding = self.rounding(QUANTITIES[cell.name], cell.query)
        rounded = rounding(value)
        if rounded.is_infinite() or rounded.adjusted() < -limits.EXPONENT:
            return Worked(Fraction(0), sources)
        exact = Fraction(rounded)
        return Worked(
            exact if rounding.scale == "linear" else power(rounding.scale, exact), sources
        )
