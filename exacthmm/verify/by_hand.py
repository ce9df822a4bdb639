"""What a person gets who works each value from the rounded values before it."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any

from exacthmm import limits
from exacthmm.core.engine.arithmetic import Value
from exacthmm.core.engine.chain import Matrix
from exacthmm.core.engine.recurrence import Column, propagate, weigh
from exacthmm.core.engine.semirings import SUM_PRODUCT, Semiring
from exacthmm.core.engine.sums import edge_masses
from exacthmm.core.models.trellis import Trellis
from exacthmm.core.numbers.irrational import power
from exacthmm.core.numbers.rounding import Rounding
from exacthmm.core.problem import Problem, Query
from exacthmm.errors import ExactHMMError, InputError
from exacthmm.quantities import QUANTITIES, Quantity
from exacthmm.verify.recipes import FROM_THE_END, Recipe, recipes_for, shares

Lookup = Callable[[str, Query], tuple[Value, Any] | None]  # a printed value, and who printed it
LONGEST = 2_000  # steps


class Sheet:
    """A worksheet. A value that is not printed on it is worked out and rounded when needed.

    `rounding` says how each quantity is rounded. `used` holds the sources of the printed values
    that the latest result was worked from. It works out at most `budget` unprinted values.
    """

    def __init__(
        self,
        problem: Problem,
        sequence: int | None,
        rounding: Callable[[Quantity, Query], Rounding],
        printed: Lookup = lambda name, query: None,
        budget: int = 1_000_000,
    ) -> None:
        self.problem = problem
        self.sequence = sequence
        self.rounding = rounding
        self.printed = printed
        self.budget = budget
        self._unprinted = 0
        self.used: set[Any] = set()
        self._worked: dict[tuple[Recipe, Query], tuple[Any, set[Any]]] = {}
        self._depth = 0

    def results(self, quantity: Quantity, query: Query) -> Iterator[tuple[Recipe, Value]]:
        """One cell, unrounded, by each usual way of working it."""
        for recipe in recipes_for(self.problem, quantity.name, query):
            self.used = set()
            try:
                yield recipe, quantity.pick(self._by(recipe, query), self.problem, query)
            except (ExactHMMError, ZeroDivisionError):
                continue

    def table(self, quantity: Quantity, query: Query) -> Any:
        """Like `Quantity.table`, as Decimals, each value worked by the first recipe."""

        def part(at: Query, axes: Sequence[str]) -> Any:
            if not axes:
                return self.rounding(quantity, at)(self.value(quantity.name, at))
            if axes[0] == "t" and at.t is not None:
                return part(at, axes[1:])
            names = quantity.names_along(self.problem, at, axes[0])
            return [part(at.at(**{axes[0]: name}), axes[1:]) for name in names]

        try:
            return part(query, quantity.axes)
        except ZeroDivisionError:
            message = f"rounding leaves only zeros to divide by in `{quantity.name}`"
            raise InputError(f"{message}; keep more digits, or use `--digits`") from None

    def value(self, name: str, query: Query) -> Value:
        """One cell as it stands on the sheet."""
        query = query.at(sequence=self.sequence)
        if (found := self.printed(name, query)) is not None:
            self.used.add(found[1])
            return found[0]
        self._unprinted += 1
        limits.require(self._unprinted, self.budget, "the number of values to work by hand")
        quantity = QUANTITIES[name]
        if recipes := recipes_for(self.problem, name, query):
            value = quantity.pick(self._by(recipes[0], query), self.problem, query)
        else:
            value = quantity.value(self.problem, query, lazy=True)
        rounding = self.rounding(quantity, query)
        rounded = rounding(value)
        if rounded.is_infinite() or rounded.adjusted() < -limits.EXPONENT:
            return Fraction(0)
        exact = Fraction(rounded)
        return exact if rounding.scale == "linear" else power(rounding.scale, exact)

    def column(self, name: str, t: int, normalized: bool = False) -> list[Value]:
        names = self.run.labels[max(t - 1, 0)].names
        return [self.value(name, Query(t, state, normalized=normalized)) for state in names]

    def _by(self, recipe: Recipe, query: Query) -> Any:
        key = recipe, query.at(state=None, to=None, symbol=None)
        if key not in self._worked:
            outer, self.used = self.used, set()
            self._depth += 1
            try:
                if self._depth == 40:
                    self._work_up_to(*key)
                self._worked[key] = recipe(self, key[1]), self.used
            finally:
                self.used, self._depth = outer, self._depth - 1
        value, used = self._worked[key]
        self.used |= used
        return value

    def _work_up_to(self, recipe: Recipe, query: Query) -> None:
        """Fill in a long run of unprinted steps in order, so that the recursion stays shallow."""
        limits.require(self.length, LONGEST, "the number of steps to work by hand")
        t = query.t or 0
        for step in range(self.length, t, -1) if recipe in FROM_THE_END else range(1, t):
            self._by(recipe, query.at(t=step))
        self.used = set()

    @property
    def run(self) -> Trellis:
        return self.problem.run(self.sequence)

    @property
    def length(self) -> int:
        return len(self.run)

    def matrix(self, t: int) -> Matrix:
        """The transitions that enter step `t`."""
        return self.run.chain.matrices[t - 2] if t > 1 else self.problem.hmm().matrix

    def evidence(self, t: int) -> Column:
        return self.run.chain.evidence[t - 1].values

    def arriving(self, semiring: Semiring[Any], name: str, t: int, normalized: bool) -> Column:
        """One step on from the column of `name` before `t`, without the evidence."""
        if t <= 1:
            return self.run.chain.initial.values if t else self.problem.hmm().start
        return propagate(semiring, self.column(name, t - 1, normalized), self.matrix(t))

    def onward(
        self, semiring: Semiring[Any], name: str, t: int, normalized: bool = False
    ) -> Column:
        arriving = self.arriving(semiring, name, t, normalized)
        return weigh(semiring, arriving, self.evidence(t)) if t else arriving

    def back(self, t: int, normalized: bool) -> Column:
        """One step back from the backward column after `t`; the last is never normalised first."""
        if t == self.length:
            return self.run.chain.final.values
        later = self.column("backward", t + 1, normalized and t + 1 < self.length)
        weighed = weigh(SUM_PRODUCT, later, self.evidence(t + 1))
        return propagate(SUM_PRODUCT, weighed, self.matrix(t + 1).transposed())

    def ending(self, name: str) -> Column:
        return weigh(SUM_PRODUCT, self.column(name, self.length), self.run.chain.final.values)

    def joint(self, t: int, first: str = "forward") -> Column:
        scaled = first == "filtered" and t < self.length
        return weigh(SUM_PRODUCT, self.column(first, t), self.column("backward", t, scaled))

    def pairs(self, t: int, total: Value | None) -> list[Column]:
        after = weigh(SUM_PRODUCT, self.column("backward", t + 1), self.evidence(t + 1))
        flat = shares(edge_masses(self.column("forward", t), self.matrix(t + 1), after), total)
        return [flat[i : i + len(after)] for i in range(0, len(flat), len(after))]

    def likelihood(self) -> Value:
        return self.value("likelihood", Query())
