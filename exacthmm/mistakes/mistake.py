"""What a mistake is, and the few shapes that most mistakes take."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from exacthmm.core import (
    HMM,
    Form,
    Problem,
    Query,
    Scale,
    TableFormula,
    Trellis,
    Values,
    approximate,
)
from exacthmm.core.engine.chain import Chain
from exacthmm.core.pooled import Pooled
from exacthmm.errors import ExactHMMError
from exacthmm.mistakes.symptoms import Signs
from exacthmm.quantities import QUANTITIES, Quantity
from exacthmm.quantities.lookup import Truth


@dataclass(frozen=True)
class Question:
    """One quantity of one problem, to be given on `scale`. `form` is that of the linear values."""

    problem: Problem
    quantity: Quantity
    query: Query = field(default_factory=Query)
    scale: Scale = "linear"
    form: Form = field(default_factory=Form)
    through: "Variant | None" = None  # a further mistake, made in every table
    truth: Truth | None = None  # which may have the right tables already, in that form

    @property
    def run(self) -> Trellis:
        return self.problem.run_for(self.query)

    @property
    def learns(self) -> bool:
        """Whether the answer comes from the model and data, not from one trellis."""
        return "sequence" not in self.quantity.options or bool(self.query.iteration)

    def table(
        self, name: str | None = None, problem: Problem | None = None, **changes: Any
    ) -> Values:
        """The right table, or that of another quantity, problem or query."""
        quantity = self.quantity if name is None else QUANTITIES[name]
        problem, query = problem or self.problem, replace(self.query, **changes)
        asked = Question(problem, quantity, query, self.scale, self.form, truth=self.truth)
        if self.through and (answer := self.through(asked)):
            return answer.table
        if self.truth and self.truth.problem is problem and quantity.kind == "number":
            return self.truth.table(quantity, query)
        return quantity.table(problem, query, **self.form)

    def tabulated(self, formula: TableFormula) -> Values:
        """The table of a formula that stands in for the quantity's own."""
        if self.run.silent and "to" in self.quantity.axes:
            return None
        table = self.run.edge_table if "to" in self.quantity.axes else self.run.table
        return table(formula, self.query.t, **self.form)

    def answer(self, table: Values) -> "Answer":
        return Answer(table, self.scale)


@dataclass(frozen=True)
class Answer:
    """What a computation reports: each value of `table` on `scale`, times `factor`.

    `table` is shaped like `Quantity.table`, though a wrong one may lack a step. A value may be NAN.
    """

    table: Values
    scale: Scale
    factor: Fraction = Fraction(1)
    parameter_places: int | None = None  # if the parameters were rounded first

    def reported(self, value: Values) -> Fraction | None:
        """One value as it is written down, to ample digits; None for the logarithm of 0."""
        number = approximate(value, self.scale)
        return None if number is None else number * self.factor


NAN = "nan"

# One way to make a mistake. It gives None where it does not apply to the question.
Variant = Callable[[Question], Answer | None]


@dataclass(frozen=True)
class Mistake:
    """A wrong computation, modelled exactly. `summary` completes "it looks as if ..."."""

    id: str
    summary: str
    variants: tuple[Variant, ...]
    on_paper: bool = True  # people make it by hand
    in_code: bool = True  # programs make it
    in_programs: tuple[Variant, ...] = ()  # further forms, tried only to diagnose a program
    signs: Signs | None = None  # for a mistake that comes in too many forms to reproduce
    is_slip: bool = False  # in writing down a right value, so it is cheap to try
    keeps_digits: bool = False  # so that two matching digits are evidence enough
    is_misnomer: bool = False  # books use one name for both answers, so any match is evidence
    needs: str | None = None  # a kind of model that `generate` does not make
    is_usual: bool = False  # for a path; where few mistakes can be told from guesses, these are

    def confined_to(self, steps: range) -> list[Variant]:
        """Those of its variants that can begin part of the way along, made at these steps only."""
        return [replace(v, steps=steps) for v in self.variants if isinstance(v, WrongWeights)]

    def answers(self, question: Question) -> Iterator[Answer]:
        """What each variant that applies reports. That may happen to be the right answer."""
        for variant in self.variants:
            if (answer := attempt(variant, question)) is not None:
                yield answer


def attempt(variant: Variant, question: Question) -> Answer | None:
    """A variant's answer; None also where the wrong computation has no result."""
    try:
        return variant(question)
    except ExactHMMError:
        return None


@dataclass(frozen=True)
class WrongWeights:
    """The right algorithm on wrong weights: of each trellis or, when learning, of the `model`."""

    change: Callable[[Trellis], Chain | None]
    model: Callable[[HMM], HMM | None] | None = None
    steps: range | None = None  # by default all
    fits_silent_states: bool = False  # if not, a model that has them is changed instead

    def __call__(self, question: Question) -> Answer | None:
        problem = question.problem
        is_silent = bool(problem.runs and problem.runs[0].silent)
        if question.learns or (is_silent and not self.fits_silent_states):
            return with_model(self.model)(question) if self.model and not self.steps else None
        runs = []
        for run in problem.runs:
            if (chain := self._chain(run)) is None:
                return None
            runs.append(run.with_chain(chain))
        return question.answer(question.table(problem=replace(problem, runs=tuple(runs))))

    def _chain(self, run: Trellis) -> Chain | None:
        wrong = self.change(run)
        if wrong is None or self.steps is None:
            return wrong
        if wrong.length != len(run):  # as also with silent states
            return None
        used = [wrong if t in self.steps else run.chain for t in range(1, len(run) + 1)]
        matrices = Pooled.of(chain.matrices[step] for step, chain in enumerate(used[1:]))
        evidence = Pooled.of(chain.evidence[step] for step, chain in enumerate(used))
        return Chain(used[0].initial, matrices, evidence, used[-1].final)


def joined(outer: Variant, inner: Variant) -> Variant:
    """Two mistakes at once: where `outer` would use a right table, `inner` gives it."""
    return lambda question: outer(replace(question, through=inner))


def with_model(change: Callable[[HMM], HMM | None]) -> Variant:
    """The right algorithm on a wrong model."""

    def variant(question: Question) -> Answer | None:
        model = change(question.problem.hmm())
        if model is None:
            return None
        return question.answer(question.table(problem=question.problem.with_model(model)))

    return variant


def instead(**substitutes: str | Callable[[Question], Values]) -> Variant:
    """For some quantities, another one by name, or a table from a function (None: not here)."""

    def variant(question: Question) -> Answer | None:
        substitute = substitutes.get(question.quantity.name)
        # It would need the trained model exactly, whose digits multiply with every step.
        is_trained = "sequence" in question.quantity.options and (question.query.iteration or 0) > 2
        if substitute is None or is_trained:
            return None
        table = question.table(substitute) if isinstance(substitute, str) else substitute(question)
        return None if table is None else question.answer(table)

    return variant


def mapped(table: Values, convert: Callable[[Any], Any]) -> Values:
    """Nested lists with each number converted."""
    if isinstance(table, list | tuple):
        return [mapped(part, convert) for part in table]
    return convert(table)
