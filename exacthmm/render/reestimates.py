"""The expected counts that a person divides to get a Baum-Welch re-estimate."""

from typing import Any

from exacthmm.core.models.learning import PARTS
from exacthmm.core.models.run import Run
from exacthmm.core.numbers.reals import is_zero
from exacthmm.render.derivations import Cell
from exacthmm.render.notation import over, plus, times

REESTIMATES = tuple(f"reestimated_{part}" for part in PARTS)


def reestimate(cell: Cell) -> Any:
    """Expected uses over expected chances or, as text, the reason why nothing is divided."""
    part, iteration = cell.quantity.name.removeprefix("reestimated_"), cell.query.iteration
    data = cell.problem.after(iteration and iteration - 1).sequences()
    learner, state = data.learner(cell.problem.training), cell.position("state")
    updated, extra = learner.training.updated, learner.training.pseudocounts
    stops = learner.ends_in_rows and {"transition", "final"} <= updated
    if iteration == 0 or part not in updated or (part == "final" and not stops):
        return "not re-estimated"
    uses: list[Any] = []
    chances: list[Any] = []
    for run in data:
        used, possible = _counts(cell, run, part, stops)
        uses += used
        chances += possible
    if part == "initial":
        chances = [len(data)]
    size = len(data.model.symbols if part == "emission" else data.model.states)
    padding = size * extra["transition" if part == "final" else part]
    padding += extra["final"] if stops and part in ("transition", "final") else 0
    if not padding and data.model.arithmetic.ordered and all(map(is_zero, chances)):
        return "the row has no expected counts"
    ratio = over(plus(*uses, *_if_any(extra[part])), plus(*chances, *_if_any(padding)))
    if part == "transition" and learner.ends_in_rows and not stops:
        return times(ratio, 1 - learner.start.final[state])
    return ratio


def _counts(cell: Cell, run: Run, part: str, stops: bool) -> tuple[list[Any], list[Any]]:
    """Step by step, the posteriors of using the parameter and of using any in its row."""
    state, model = cell.position("state"), run.model
    trellis = run.from_prior if model.has_prior else run
    visits = [row[state] for row in trellis.smoothed(**cell.form)]
    if part == "initial":
        return visits[:1], []
    if part == "emission":
        seen = list(zip(run.symbols, visits[model.has_prior :], strict=True))
        wanted = cell.position("symbol")
        return [v for s, v in seen if s == wanted], [v for s, v in seen if s is not None]
    if part == "final":
        return visits[-1:], visits
    target = cell.position("to")
    moves = [matrix[state][target] for matrix in trellis.pairwise(**cell.form)]
    return moves, visits if stops else visits[:-1]


def _if_any(pseudocount: Any) -> list[Any]:
    return [pseudocount] if pseudocount else []
