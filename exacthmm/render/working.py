"""The arithmetic behind one cell, as one line of text."""

from dataclasses import replace
from itertools import islice
from typing import Any, Unpack

from exacthmm.core.engine.computation import Form
from exacthmm.core.numbers.irrational import Irrational
from exacthmm.core.numbers.reals import Scale, checked_scale
from exacthmm.core.problem import Problem, Query
from exacthmm.errors import InputError
from exacthmm.quantities import Quantity
from exacthmm.render.derivations import DERIVATIONS, Cell, share
from exacthmm.render.ledgers import path_text, value_text
from exacthmm.render.notation import Notation, Operation, Shown, simplified
from exacthmm.render.reestimates import REESTIMATES, reestimate

EXPLAINED = (*DERIVATIONS, "backpointer", "best_path", "posterior_path", *REESTIMATES)
_LISTED_TIES = 12


def working(
    problem: Problem,
    quantity: Quantity,
    query: Query,
    *,
    fractions: bool = False,
    **form: Unpack[Form],
) -> str:
    """Such as `(0.3 x 0.8 + 0.1 x 0.3) x 0.4 = 0.108`, with `≈` if a shown number is rounded.

    `scale` defaults to `natural_scale`. Raises InputError unless the quantity is in EXPLAINED and
    the query names one cell.
    """
    scale = form.get("scale") or natural_scale(problem, quantity)
    notation = Notation(form.get("digits"), form.get("places"), scale, fractions)
    return working_in(notation, problem, quantity, query)


def working_in(notation: Notation, problem: Problem, quantity: Quantity, query: Query) -> str:
    """`working`, with every choice of notation open."""
    if quantity.name not in EXPLAINED:
        raise InputError(
            f"there is no working to show for `{quantity.name}`; use one of: {', '.join(EXPLAINED)}"
        )
    if missing := [axis for axis in quantity.axes if getattr(query, axis) is None]:
        raise InputError(f"working is for one cell of `{quantity.name}`; give `{missing[0]}` too")
    if problem.is_symbolic:
        notation = replace(notation, times="*")  # x may well be one of the symbols
    # A long exact value is not worth computing only to round it.
    is_exact = notation.scale == "linear" == given_scale(problem) and not notation.rounds
    cell = Cell(problem, quantity, query, {} if is_exact else {"lazy": True})
    value = quantity.value(problem, query, **cell.form)
    if quantity.kind != "number":
        return _choice(cell, value, notation)
    if quantity.name in REESTIMATES:
        formula = reestimate(cell)
    elif query.normalized and "normalized" in quantity.options:
        formula = share(cell, quantity.name)
    else:
        formula = DERIVATIONS[quantity.name](cell)
    result = notation.result(value)
    if isinstance(formula, str):
        return f"{formula}: {'' if result.exact else '≈ '}{result.text}"
    if not isinstance(simplified(formula), Operation):
        return _equation(result, result)
    logarithms = notation.on(given_scale(problem))
    is_ratio = quantity.is_posterior and quantity.name not in (*REESTIMATES, "predicted")
    if is_ratio and notation.scale == "linear" != logarithms.scale:
        exponent = logarithms.formula(formula)
        return _equation(Shown(logarithms.raised(exponent.text), exponent.exact), result)
    return _equation(notation.formula(formula), result)


def given_scale(problem: Problem) -> Scale:
    """The scale on which the weights were written."""
    if problem.model is not None:
        return checked_scale(problem.model.scale)
    chain = problem.run().chain
    vectors = (chain.initial, chain.final, *chain.evidence.distinct.values())
    weights = [weight for vector in vectors for weight in vector.values]
    weights += [edge[2] for matrix in chain.matrices.distinct.values() for edge in matrix.edges()]
    return checked_scale(next((w.scale for w in weights if isinstance(w, Irrational)), "linear"))


def natural_scale(problem: Problem, quantity: Quantity) -> Scale:
    """People who work in logarithms still give a posterior as a probability."""
    return "linear" if quantity.is_posterior else given_scale(problem)


def _equation(left: Shown, right: Shown) -> str:
    if left.text == right.text:
        return right.text if right.exact else f"≈ {right.text}"
    return f"{left.text} {'=' if left.exact and right.exact else '≈'} {right.text}"


def _choice(cell: Cell, value: Any, notation: Notation) -> str:
    """Why these states, and no others."""
    run, answer = cell.run, value_text(cell.quantity, value)
    if cell.quantity.name == "posterior_path":
        tied = (
            f"{', '.join(map(str, modes))} tie at t = {t}"
            for t, modes in enumerate(run.modes(), 1)
            if len(modes) > 1
        )
        return "; ".join(
            [f"the largest smoothed posterior of each step: {answer}", *islice(tied, _LISTED_TIES)]
        )
    if cell.quantity.name == "best_path":
        others = [path_text(path) for path in islice(run.best_paths(), 1, _LISTED_TIES + 2)]
        others[_LISTED_TIES:] = ["and more"] * (len(others) > _LISTED_TIES)
        tie = f" (equally good: {'; '.join(others)})" if others else ""
        return f"end in {value[-1]}, then follow the backpointers: {answer}{tie}"
    if cell.t == 1:
        return "none: no step comes before"
    if not value:
        return "none: no path of positive weight arrives"
    names, rivals = run.labels[cell.t - 2].names, []
    for source, product in cell.arrivals("viterbi").items():
        before = run.viterbi(cell.t - 1, names[source])
        weight = notation.operand(before * product.operands[1])
        rivals.append(f"from {names[source]}: {_equation(notation.formula(product), weight)}")
    return f"{'; '.join(rivals)}; so {answer}"
