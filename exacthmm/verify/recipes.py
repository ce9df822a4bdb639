"""The usual ways to work each quantity from the values on a sheet."""

import operator
from collections.abc import Callable
from fractions import Fraction
from math import prod
from typing import TYPE_CHECKING, Any

from exacthmm import limits
from exacthmm.core.engine.arithmetic import Value
from exacthmm.core.engine.recurrence import Column, weigh
from exacthmm.core.engine.semirings import MAX_PRODUCT, SUM_PRODUCT
from exacthmm.core.models.learning import PARTS, Parameters
from exacthmm.core.problem import Problem, Query
from exacthmm.quantities import QUANTITIES

if TYPE_CHECKING:
    from exacthmm.verify.by_hand import Sheet

Recipe = Callable[["Sheet", Query], Any]  # gives what `Quantity.table` would for one step


def shares(column: Column, total: Value | None = None) -> Column:
    """Each value over `total`, or over their sum."""
    whole = sum(column) if total is None else total
    return [Fraction(1) * value / whole for value in column]


def _t(query: Query) -> int:
    return query.t or 0


def _backward(sheet: "Sheet", query: Query) -> Column:
    column = sheet.back(_t(query), query.normalized)
    return shares(column) if query.normalized else column


def _normalizing(name: str) -> Recipe:
    return lambda sheet, query: shares(sheet.column(name, _t(query)))


def _transitions(over_visits: bool) -> Recipe:
    def recipe(sheet: "Sheet", query: Query) -> Any:
        states, steps = sheet.problem.hmm().states, range(1, sheet.length)
        return [
            shares(
                [sum(sheet.value("pairwise", Query(t, i, j)) for t in steps) for j in states],
                sum(sheet.value("smoothed", Query(t, i)) for t in steps) if over_visits else None,
            )
            for i in states
        ]

    return recipe


def _emissions(sheet: "Sheet", query: Query) -> Any:
    model, observed = (
        sheet.problem.hmm(),
        list(enumerate(sheet.problem.sequences()[0].observations, start=1)),
    )
    return [
        shares(
            [
                sum(
                    sheet.value("smoothed", Query(t, state))
                    for t, seen in observed
                    if seen == symbol
                )
                for symbol in model.symbols
            ]
        )
        for state in model.states
    ]


def _next_iteration(part: str) -> Recipe:
    """One exact step from the parameters printed for the iteration before."""

    def recipe(sheet: "Sheet", query: Query) -> Any:
        problem, before = sheet.problem, Query(iteration=(query.iteration or 1) - 1)
        limits.require(before.iteration or 0, 20, "the number of iterations to work by hand")
        flat = [
            sheet.value(quantity.name, cell)
            for quantity in (QUANTITIES[f"reestimated_{each}"] for each in PARTS)
            for cell in quantity.cells(problem, before)
        ]
        printed: Parameters = problem.hmm().parameters.filled(flat)
        again = problem.with_model(problem.hmm().with_parameters(printed))
        return getattr(again.sequences().baum_welch(1, problem.training, lazy=True), part)

    return recipe


_FILTERED: list[Recipe] = [
    lambda s, q: shares(s.onward(SUM_PRODUCT, "filtered", _t(q))),
    _normalizing("unnormalized_filtered"),
    _normalizing("forward"),
    lambda s, q: shares(weigh(SUM_PRODUCT, s.column("predicted", _t(q)), s.evidence(_t(q)))),
]
_PREFIX: list[Recipe] = [
    lambda s, q: sum(s.column("forward", _t(q))),
    lambda s, q: prod(s.value("scale_factor", Query(t)) for t in range(1, _t(q) + 1)),
]
_RECIPES: dict[str, list[Recipe]] = {
    "forward": [lambda s, q: s.onward(SUM_PRODUCT, "forward", _t(q))],
    "viterbi": [lambda s, q: s.onward(MAX_PRODUCT, "viterbi", _t(q))],
    "backward": [_backward],
    "filtered": _FILTERED,
    "predicted": [lambda s, q: s.arriving(SUM_PRODUCT, "filtered", _t(q), False)],
    "unnormalized_filtered": [lambda s, q: s.onward(SUM_PRODUCT, "filtered", _t(q))],
    "unnormalized_backward": [lambda s, q: s.back(_t(q), normalized=True)],
    "unnormalized_smoothed": [lambda s, q: s.joint(_t(q), "filtered")],
    "viterbi_message": [
        lambda s, q: (
            s.onward(MAX_PRODUCT, "viterbi_message", _t(q))
            if _t(q) > 1
            else s.column("filtered", 1)
        )
    ],
    "scale_factor": [lambda s, q: sum(s.onward(SUM_PRODUCT, "filtered", _t(q)))],
    "prefix_likelihood": _PREFIX,
    "smoothed": [
        lambda s, q: shares(s.joint(_t(q))),
        lambda s, q: shares(s.joint(_t(q)), s.likelihood()),
        lambda s, q: shares(s.joint(_t(q), "filtered")),
        _normalizing("unnormalized_smoothed"),
    ],
    "pairwise": [lambda s, q: s.pairs(_t(q), None), lambda s, q: s.pairs(_t(q), s.likelihood())],
    "likelihood": [
        lambda s, q: sum(s.ending("forward")),
        lambda s, q: sum(map(operator.mul, s.onward(SUM_PRODUCT, "", 1), s.column("backward", 1))),
        lambda s, q: _PREFIX[1](s, Query(s.length)) * sum(s.ending("filtered")),
    ],
    "best_path_probability": [lambda s, q: max(s.ending("viterbi"))],
    "best_path_posterior": [lambda s, q: s.value("best_path_probability", q) / s.likelihood()],
    "path_posterior": [lambda s, q: s.value("path_probability", q) / s.likelihood()],
    "reestimated_initial": [lambda s, q: s.column("smoothed", 1)],
    "reestimated_transition": [_transitions(over_visits=True), _transitions(over_visits=False)],
    "reestimated_emission": [_emissions],
}
_NORMALIZED: dict[str, list[Recipe]] = {
    "forward": _FILTERED,
    "backward": [_backward, _normalizing("unnormalized_backward"), _normalizing("backward")],
    "viterbi": [
        lambda s, q: shares(s.onward(MAX_PRODUCT, "viterbi", _t(q), normalized=True)),
        _normalizing("viterbi"),
    ],
}
_LATER_ITERATIONS = {f"reestimated_{part}": [_next_iteration(part)] for part in PARTS}
FROM_THE_END = (_backward,)


def recipes_for(problem: Problem, name: str, query: Query) -> list[Recipe]:
    """The usual ways to work a quantity, the textbook's first."""
    if name in _LATER_ITERATIONS and query.iteration not in (None, 1):
        return _LATER_ITERATIONS[name] if query.iteration else []
    if name in _LATER_ITERATIONS and not _learns_plainly(problem):
        return []
    if query.iteration and name not in _LATER_ITERATIONS:
        return []
    if name == "likelihood" and query.t is not None:
        return _PREFIX
    return (_NORMALIZED if query.normalized else _RECIPES).get(name, [])


def _learns_plainly(problem: Problem) -> bool:
    """Whether the textbook's formulas for one Baum-Welch step are the ones that apply."""
    model, training = problem.hmm(), problem.training
    plain_model = not (model.has_prior or model.final or model.is_markov_chain)
    plain_training = training.updated == set(PARTS) and not any(training.pseudocounts.values())
    return plain_model and plain_training and len(problem.runs) == 1
