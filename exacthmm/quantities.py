"""The one table of quantities, which every command, renderer and document reads."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Unpack

from exacthmm.core.engine import scaled_tables, sums
from exacthmm.core.engine.computation import Form
from exacthmm.core.inputs.labels import Labels
from exacthmm.core.models.learning import Parameters
from exacthmm.core.models.sequences import joint_likelihood
from exacthmm.core.models.trellis import Trellis
from exacthmm.core.problem import Problem, Query
from exacthmm.errors import InputError, unknown

Kind = Literal["number", "count", "path", "paths", "ranking", "states"]
Compute = Callable[[Problem, Query, Form], Any]

BY_STEP, BY_STATE, BY_EDGE = ("t",), ("t", "state"), ("t", "state", "to")


@dataclass(frozen=True)
class Quantity:
    """A name, what it means, how it is indexed and how to compute it."""

    name: str
    meaning: str
    compute: Compute
    axes: tuple[str, ...] = ()
    kind: Kind = "number"
    options: tuple[str, ...] = ()  # further qualifiers that it takes
    needs: tuple[str, ...] = ()  # qualifiers that it cannot do without
    is_posterior: bool = False  # a share of 1, so floats get it wrong absolutely, not relatively
    first_step: int = 1

    def table(self, problem: Problem, query: Query | None = None, **form: Unpack[Form]) -> Any:
        """Nested lists along `axes`, less the axis `t` where the query gives a step."""
        query = query or Query()
        for name in self.needs:
            if getattr(query, name) is None:
                raise InputError(f"`{self.name}` needs `{name}`; add it")
        return self.compute(problem, query, form)

    def value(self, problem: Problem, query: Query | None = None, **form: Unpack[Form]) -> Any:
        """The part of the table that the query's leading axes pick."""
        query = query or Query()
        return self.pick(self.table(problem, query, **form), problem, query)

    def pick(self, row: Any, problem: Problem, query: Query) -> Any:
        """Index what `table` gave for this query along its axes after `t`."""
        for axis in self.axes:
            if (name := getattr(query, axis)) is None:
                break
            if axis != "t":
                row = row[self.labels(problem, query, axis).index(name, (axis,))]
        return row

    def steps(self, problem: Problem, query: Query) -> range:
        """The steps that the whole table covers."""
        count = len(problem.run(query.sequence)) - ("to" in self.axes)
        return range(self.first_step, self.first_step + count)

    def require_step(self, problem: Problem, query: Query) -> None:
        """Raises InputError if the table has no step `query.t`, leaving step 0 to the trellis."""
        steps = self.steps(problem, query)
        if query.t is not None and query.t >= steps.stop:
            cure = f"use {steps.start} to {steps.stop - 1}" if steps else "it needs two steps"
            raise InputError(f"`{self.name}` has no step {query.t}; {cure}", ("t",))

    def labels(self, problem: Problem, query: Query, axis: str) -> Labels:
        """The names along `state`, `to` or `symbol`, at the query's step."""
        if "t" not in self.axes:
            return problem.hmm().symbol_labels if axis == "symbol" else problem.hmm().state_labels
        layers = problem.run(query.sequence).labels
        layer = (self.first_step if query.t is None else query.t) - self.first_step + (axis == "to")
        return layers[min(max(layer, 0), len(layers) - 1)]

    def names_along(self, problem: Problem, query: Query, axis: str) -> Sequence[Any]:
        """The steps, or the names, along any axis."""
        return (
            self.steps(problem, query) if axis == "t" else self.labels(problem, query, axis).names
        )

    def cells(self, problem: Problem, query: Query) -> Iterator[Query]:
        """The query completed in every way along the axes that it leaves open, in table order."""
        axis = next((axis for axis in self.axes if getattr(query, axis) is None), None)
        if axis is None:
            yield query
            return
        for name in self.names_along(problem, query, axis):
            yield from self.cells(problem, query.at(**{axis: name}))


def _of_run(
    name: str,
    meaning: str,
    axes: tuple[str, ...] = (),
    kind: Kind = "number",
    *,
    formula: Any = None,
    options: tuple[str, ...] = (),
    needs: tuple[str, ...] = (),
    **traits: Any,
) -> Quantity:
    """A quantity of one trellis: its method of the same name, or a table formula."""

    def compute(problem: Problem, query: Query, form: Form) -> Any:
        run = problem.after(query.iteration).run(query.sequence)
        arguments = {key: getattr(query, key) for key in (*axes[:1], *options, *needs)}
        if formula is not None:
            return run.table(formula, **arguments, **form)
        return getattr(run, name)(**arguments, **(form if kind in ("number", "ranking") else {}))

    return Quantity(
        name, meaning, compute, axes, kind, (*options, "sequence", "iteration"), needs, **traits
    )


def _learned(
    prefix: str,
    how: str,
    learn: Callable[[Problem, int, Form], Parameters],
    options: tuple[str, ...] = ("iteration",),
) -> Iterator[Quantity]:
    """One quantity for each part of a model, under one way of learning."""
    parts = {
        "initial": ("the start vector", ("state",)),
        "transition": ("the transition matrix", ("state", "to")),
        "emission": ("the emission matrix", ("state", "symbol")),
        "final": ("the end weights", ("state",)),
    }
    for part, (noun, axes) in parts.items():

        def compute(problem: Problem, query: Query, form: Form, part: str = part) -> Any:
            iterations = 1 if query.iteration is None else query.iteration
            return getattr(learn(problem, iterations, form), part)

        yield Quantity(
            f"{prefix}_{part}", f"{noun} {how}", compute, axes, options=options, is_posterior=True
        )


def _likelihood(problem: Problem, query: Query, form: Form) -> Any:
    whole = query.t is None and query.sequence is None
    if whole and query.iteration:
        return problem.sequences().likelihood_after(query.iteration, problem.training, **form)
    if whole and len(problem.runs) > 1:
        return joint_likelihood(problem.runs, **form)
    return problem.after(query.iteration).run(query.sequence).likelihood(query.t, **form)


def _top_paths(problem: Problem, query: Query, form: Form) -> Any:
    run: Trellis = problem.after(query.iteration).run(query.sequence)
    return run.top_paths(3 if query.k is None else query.k, **form)


def _labelled(problem: Problem, _: int, form: Form) -> Parameters:
    if problem.paths is None:
        raise InputError("estimating from labelled data needs `paths`; give one for each sequence")
    return problem.sequences().estimate(problem.paths, problem.training, **form)


_NORMALIZED, _PATH = ("normalized",), ("path",)
_TABLE = (
    Quantity(
        "likelihood", "P(y), the total weight of all paths",
        _likelihood, options=("t", "sequence", "iteration"),
    ),
    _of_run("prefix_likelihood", "P(y1..t)", BY_STEP),
    _of_run("forward", "P(y1..t, zt)", BY_STATE, options=_NORMALIZED),
    _of_run("backward", "P(yt+1..T | zt), end weights included", BY_STATE, options=_NORMALIZED),
    _of_run("filtered", "P(zt | y1..t)", BY_STATE, is_posterior=True),
    _of_run("smoothed", "P(zt | y)", BY_STATE, is_posterior=True),
    _of_run("pairwise", "P(zt, zt+1 | y)", BY_EDGE, is_posterior=True),
    _of_run("predicted", "P(zt | y1..t-1)", BY_STATE, is_posterior=True),
    _of_run("scale_factor", "P(yt | y1..t-1)", BY_STEP),
    _of_run(
        "viterbi", "the best joint weight of a path that ends in the state", BY_STATE,
        options=_NORMALIZED,
    ),
    _of_run("backpointer", "the predecessors that attain a Viterbi cell", BY_STATE, "states"),
    _of_run(
        "edge_weight", "transition x emission on the edge that enters step t", BY_EDGE, first_step=2
    ),
    _of_run("best_path", "a path z that maximises P(z, y)", kind="path"),
    _of_run("best_paths", "every path that maximises P(z, y)", kind="paths"),
    _of_run("best_path_count", "how many paths tie for best", kind="count"),
    Quantity(
        "top_paths", "the k best paths, best first", _top_paths, kind="ranking",
        options=("k", "sequence", "iteration"),
    ),
    _of_run("best_path_probability", "max P(z, y)"),
    _of_run("best_path_posterior", "max P(z | y)", is_posterior=True),
    _of_run(
        "posterior_path", "the most probable state at each step, chosen separately", kind="path"
    ),
    _of_run("path_probability", "P(z, y)", needs=_PATH),
    _of_run("path_posterior", "P(z | y)", needs=_PATH, is_posterior=True),
    _of_run("path_prior", "P(z), end weight included", needs=_PATH),
    _of_run("observations_given_path", "P(y | z)", needs=_PATH),
    _of_run(
        "unnormalized_filtered", "P(zt, yt | y1..t-1), the filtered column before normalising",
        BY_STATE, formula=sums.unnormalized_filtered,
    ),
    _of_run(
        "unnormalized_backward", "one step back from the normalised backward column",
        BY_STATE, formula=scaled_tables.unnormalized_backward,
    ),
    _of_run(
        "unnormalized_smoothed", "the filtered column x the normalised backward column",
        BY_STATE, formula=scaled_tables.unnormalized_smoothed,
    ),
    _of_run(
        "viterbi_message", "the Viterbi table divided by P(y1)",
        BY_STATE, formula=scaled_tables.viterbi_messages,
    ),
    *_learned(
        "reestimated", "after `iteration` Baum-Welch steps",
        lambda problem, n, form: problem.sequences().baum_welch(n, problem.training, **form),
    ),
    *_learned(
        "viterbi_trained", "after `iteration` rounds of Viterbi training",
        lambda problem, n, form: problem.sequences().viterbi_training(n, problem.training, **form),
    ),
    *_learned("estimated", "from counts along the labelled `paths`", _labelled, options=()),
    Quantity(
        "n_step_transition", "P(zt+steps | zt)",
        lambda problem, query, form: problem.hmm().n_step_transition(query.steps or 0, **form),
        ("state", "to"), needs=("steps",), is_posterior=True,
    ),
    Quantity(
        "state_distribution", "P(zt), before anything is observed",
        lambda problem, query, form: problem.hmm().state_distribution(query.t or 0, **form),
        ("state",), needs=("t",), is_posterior=True,
    ),
)  # fmt: skip

QUANTITIES: dict[str, Quantity] = {quantity.name: quantity for quantity in _TABLE}


def quantity_named(name: str) -> Quantity:
    """Raises InputError, with the nearest name, if there is no such quantity."""
    key = name.strip().lower().replace("-", "_").replace(" ", "_")
    if key not in QUANTITIES:
        raise InputError(unknown("quantity", name, QUANTITIES))
    return QUANTITIES[key]
