"""Judges claims that are not numbers: paths, backpointers and counts. Any tied answer is right."""

from collections.abc import Callable
from itertools import islice
from typing import Any, NamedTuple

from exacthmm.core.models.trellis import Trellis
from exacthmm.core.numbers.printed import Printed
from exacthmm.core.numbers.rationals import exact_text
from exacthmm.core.problem import Problem
from exacthmm.errors import InputError
from exacthmm.files.examples.claims import Statement

_LISTED = 8  # optima shown as the answer to `best_paths`


class Judgement(NamedTuple):
    holds: bool
    true: Any
    note: str | None = None


def judge_discrete(problem: Problem, statement: Statement, true: Any) -> Judgement:
    query = statement.query
    run = problem.after(query.iteration).run(query.sequence)
    return _JUDGES[statement.quantity.name](run, statement, true)


def _is_best(run: Trellis, path: Any, best: Any) -> bool:
    return bool(path == best or run.path_probability(path) == run.path_probability(best))


def _best_path(run: Trellis, statement: Statement, best: Any) -> Judgement:
    count = run.best_path_count()
    shown = exact_text(count) if count < 10**12 else f"about 2^{count.bit_length() - 1}"
    note = f"{shown} paths tie for best" if count > 1 else None
    return Judgement(_is_best(run, statement.value, best), best, note)


def _best_paths(run: Trellis, statement: Statement, _: Any) -> Judgement:
    claimed, best, count = statement.value, run.best_path(), run.best_path_count()
    complete = len(set(claimed)) == len(claimed) == count
    holds = complete and all(_is_best(run, path, best) for path in claimed)
    shown = max(_LISTED, len(claimed))
    note = f"only the first {shown} of {exact_text(count)} are shown" if count > shown else None
    return Judgement(holds, list(islice(run.best_paths(), shown)), note)


def _top_paths(run: Trellis, statement: Statement, _: Any) -> Judgement:
    claimed = statement.value
    ranking = run.top_paths(statement.query.k or max(len(claimed), 1))
    weights = [run.path_probability(path) for path in claimed]
    holds = len(set(claimed)) == len(claimed) and weights == [weight for _, weight in ranking]
    return Judgement(holds, [path for path, _ in ranking])


def _posterior_path(run: Trellis, statement: Statement, first: Any) -> Judgement:
    modes = run.modes()
    tied = [str(t) for t, states in enumerate(modes, start=1) if len(states) > 1]
    note = f"states tie at step {', '.join(tied[:12])}" if tied else None
    holds = all(state in states for state, states in zip(statement.value, modes, strict=True))
    return Judgement(holds, first, note)


def _backpointer(run: Trellis, statement: Statement, tied: Any) -> Judgement:
    claimed = statement.value
    if not tied:  # where no path arrives, every predecessor gives the same 0
        return Judgement(not claimed or statement.query.t != 1, tied)
    note = f"{' and '.join(map(str, tied))} tie" if len(tied) > 1 else None
    return Judgement(bool(claimed) and set(claimed) <= set(tied), tied, note)


def _count(run: Trellis, statement: Statement, count: Any) -> Judgement:
    if not isinstance(statement.value, Printed):
        raise InputError("`best_path_count` must be a whole number")
    return Judgement(statement.value.value == count, count)


_JUDGES: dict[str, Callable[[Trellis, Statement, Any], Judgement]] = {
    "best_path": _best_path,
    "best_paths": _best_paths,
    "top_paths": _top_paths,
    "posterior_path": _posterior_path,
    "backpointer": _backpointer,
    "best_path_count": _count,
}
