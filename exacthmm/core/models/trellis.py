"""The trellis: a chain of weights with a name for every vertex, and one method a quantity."""

import operator
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property, partial
from typing import Any, Unpack, cast

from exacthmm import limits
from exacthmm.core.engine import path_weights, recurrence, sums, viterbi
from exacthmm.core.engine.arithmetic import Arithmetic, Value
from exacthmm.core.engine.best_paths import Optima, all_survivors, optima, pruned_optima
from exacthmm.core.engine.chain import Chain, Path
from exacthmm.core.engine.computation import Form
from exacthmm.core.enumeration import Enumeration
from exacthmm.core.inputs.labels import Label, Labels, as_list, split
from exacthmm.core.inputs.layers import read_chain, read_layers
from exacthmm.core.inputs.weights import Listed, WeightReader
from exacthmm.core.models.runner import FormulaRunner, TableFormula, Values, in_hardware
from exacthmm.core.models.signatures import ByState, OfPath, by_state, one_value
from exacthmm.core.notebook import ShownInNotebooks
from exacthmm.core.numbers.reals import Scale
from exacthmm.errors import InputError

NamedPath = tuple[Label, ...]
Vertex = tuple[int, int] | None  # a step and the position of a state; None before and after a path


def _by_state(formula: TableFormula, normalized: TableFormula | None = None) -> ByState:
    def method(self: "Trellis", t: int | None = None, state: Label = None, **form: Any) -> Values:
        chosen = normalized if normalized and form.pop("normalized", False) else formula
        return self.table(chosen, t, state, **form)

    method.__doc__ = formula.__doc__
    return by_state(method)


def _of_given_path(formula: Callable[..., Value]) -> OfPath:
    def method(self: "Trellis", path: object, **form: Unpack[Form]) -> Value:
        return self._of_path(formula, self.positions(path), form)

    method.__doc__ = formula.__doc__
    return cast(OfPath, method)


class Trellis(FormulaRunner, ShownInNotebooks):
    """Layers of vertices with initial, edge and final weights, all non-negative and exact.

    `edges` has one mapping (`{s: {a: 2, b: 2}}`) or list of rows for each pair of neighbouring
    layers. `evidence` optionally weighs each vertex. `initial` and `final` default to 1 everywhere.

    Tables are indexed `[step][state]` from 0. Give `t` (from 1) for one step's row and `state` for
    one cell, which are computed without the rest. Every numeric quantity takes `digits`, `places`,
    `scale` and `bounds`. Posteriors and best paths raise ZeroEvidenceError if all paths weigh 0.
    """

    scale: Scale = "linear"  # on which the weights were given
    from_step_zero: "Trellis | None" = None
    silent: frozenset[int] = frozenset()  # the positions of the states that emit nothing

    def __init__(
        self, layers: Listed, initial: Listed | None = None, edges: Listed = (),
        final: Listed | None = None, *, evidence: Listed | None = None, scale: str = "linear",
    ) -> None:  # fmt: skip
        labels, reader = read_layers(layers), WeightReader(scale)
        chain = read_chain(reader, labels, initial, edges, evidence, final)
        vars(self).update(
            labels=labels, chain=chain, arithmetic=reader.arithmetic, scale=reader.scale
        )

    @staticmethod
    def of_chain(labels: Sequence[Labels], chain: Chain, arithmetic: Arithmetic) -> "Trellis":
        """Around weights that are already exact and checked."""
        made = Trellis.__new__(Trellis)
        vars(made).update(labels=labels, chain=chain, arithmetic=arithmetic)
        return made

    def with_chain(self, chain: Chain) -> "Trellis":
        """A trellis with these names, as far as they reach, and other weights."""
        return Trellis.of_chain(self.labels[: chain.length], chain, self.arithmetic)

    def __repr__(self) -> str:
        return f"<Trellis of {len(self)} steps, up to {max(map(len, self.labels))} states>"

    @property
    def layers(self) -> list[tuple[Label, ...]]:
        """The names of the vertices, step by step."""
        return [labels.names for labels in self.labels]

    def positions(self, path: object) -> Path:
        """A path of names (a list, `A B A` or `ABA`) as positions. Raises InputError."""
        names = as_list(path, ("path",)) if not isinstance(path, str) else split(path)
        if isinstance(path, str) and len(names) < len(self):
            names = self.labels[0].words(path)
        if len(names) != len(self):
            raise InputError(
                f"the path has {len(names)} states, but there are {len(self)} steps; "
                "give one state a step",
                ("path",),
            )
        return [labels.index(n, ("path",)) for labels, n in zip(self.labels, names, strict=True)]

    def named(self, path: Path) -> NamedPath:
        """A path of positions as names."""
        labels = self.labels
        if len(path) < 2 or labels.count(labels[0]) < len(labels):
            return tuple(map(operator.getitem, self.layers, path))
        names = labels[0].names
        if all(type(name) is int and name == at for at, name in enumerate(names)):
            return tuple(path)
        return cast(NamedPath, operator.itemgetter(*path)(names))

    def emitting(self, path: Sequence[Label]) -> NamedPath:
        """A path without its silent states: one state a step."""
        return tuple(name for name in path if self.labels[0].find(name) not in self.silent)

    def is_moot(self, t: int, state: int, backwards: bool) -> bool:
        """Whether books write 0 for this cell, since no whole path has it, whatever its formula."""
        return False

    def enumerate(self) -> Enumeration:
        """The same quantities by visiting every path. Raises TooLargeError for too many."""
        chain = self.chain
        return Enumeration(
            self.layers,
            [Fraction(1) * weight for weight in chain.initial.values],
            [matrix.rows() for matrix in chain.matrices],
            [vector.values for vector in chain.evidence],
            chain.final.values,
        )

    # Sums over paths

    @one_value
    def likelihood(self, t: int | None = None, **form: Unpack[Form]) -> Value:
        """P(y): the total weight of all paths. With `t`, P(y1..t), without end weights."""
        if t is None:
            return self.value(sums.likelihood, **form)
        return self.prefix_likelihood(t, **form)

    def prefix_likelihood(self, t: int | None = None, **form: Unpack[Form]) -> Values:
        """P(y1..t), for every step."""
        rows = self.table(sums.prefix_likelihoods, t, None, **form)
        return [row[0] for row in rows] if t is None else rows[0]

    def scale_factor(self, t: int | None = None, **form: Unpack[Form]) -> Values:
        """P(yt | y1..t-1), for every step."""
        rows = self.table(sums.scale_factors, t, None, **form)
        return [row[0] for row in rows] if t is None else rows[0]

    forward = _by_state(sums.forward, normalized=sums.filtered)
    backward = _by_state(sums.backward, normalized=sums.normalized_backward)
    filtered = _by_state(sums.filtered)
    predicted = _by_state(sums.predicted)
    smoothed = _by_state(sums.smoothed)

    def pairwise(
        self, t: int | None = None, state: Label = None, to: Label = None, **form: Unpack[Form]
    ) -> Values:
        """P(zt, zt+1 | y), as T - 1 matrices."""
        if len(self) == 1:
            self.smoothed()  # there are no pairs, but zero evidence is still an error
        return self.edge_table(sums.pairwise, t, state, to, first=1, **form)

    def edge_weight(
        self, t: int | None = None, state: Label = None, to: Label = None, **form: Unpack[Form]
    ) -> Values:
        """Transition x evidence on the edge that enters step `t`, as T - 1 matrices."""
        return self.edge_table(sums.edge_weights, t, state, to, first=2, **form)

    def modes(self) -> list[tuple[Label, ...]]:
        """At each step, every state with the largest smoothed posterior."""
        return self._largest(sums.smoothed)

    def filtered_modes(self) -> list[tuple[Label, ...]]:
        """At each step, every state with the largest filtered posterior."""
        return self._largest(sums.filtered)

    def posterior_path(self) -> NamedPath:
        """The most probable state at each step, chosen separately; of tied states, the first."""
        return tuple(tied[0] for tied in self.modes())

    # Best paths

    @by_state
    def viterbi(
        self, t: int | None = None, state: Label = None, *, normalized: bool = False,
        **form: Unpack[Form],
    ) -> Values:  # fmt: skip
        """The best joint weight P(z1..t, y1..t) of a path that ends in each state."""
        self._require_order()
        formula = viterbi.normalized_viterbi if normalized else viterbi.viterbi
        return self.table(formula, t, state, **form)

    def backpointer(self, t: int | None = None, state: Label = None) -> Values:
        """Each vertex's maximising predecessors: none at step 1, or where no path arrives."""
        self._require_order()
        if t == 0 and self.silent:
            return self._with_step_zero(first=1).backpointer(1, state)
        steps = self._steps(t, state, first=1, last=len(self))
        chain = self.lifted(self.arithmetic).prefix(steps.stop + self.first_layer)
        pointers = all_survivors(self.arithmetic, chain).pointers[self.first_layer :]
        table = []
        for step in steps:
            names, layer = self.labels[step - 1].names, pointers[step][: len(self.labels[step])]
            table.append([tuple(names[i] for i in tied if i < len(names)) for tied in layer])
        return self._picked(table, t, state)

    def best_path(self) -> NamedPath:
        """One optimum: the first best final state, then the first maximising predecessor."""
        return self.named(self._existing_optima().first())

    def best_paths(self) -> Iterator[NamedPath]:
        """Every optimum, lazily, starting with `best_path()`."""
        return map(self.named, self._existing_optima())

    def best_edges(self) -> set[tuple[Vertex, Vertex]]:
        """The edges on some best path, with one into its first vertex and one out of its last."""
        self._existing_optima()
        found = all_survivors(self.arithmetic, self.lifted(self.arithmetic))

        def vertex(layer: int, state: int) -> Vertex:
            t = layer + 1 - self.first_layer
            return (t, state) if state < len(self.labels[max(t - 1, 0)]) else None

        edges = {(vertex(*source), vertex(*target)) for source, target in found.edges()}
        edges |= {(vertex(self.chain.length - 1, state), None) for state in found.ends}
        starts = {source for source, _ in edges} - {target for _, target in edges}
        return edges | {(None, start) for start in starts if start}

    def best_path_count(self) -> int:
        """How many paths tie for best, counted without listing them."""
        return self._existing_optima().count()

    @one_value
    def best_path_probability(self, **form: Unpack[Form]) -> Value:
        """max P(z, y). It is 0 on zero evidence, though no path is then best."""
        if not self._optima.ends:
            return self.value(lambda arithmetic, _: arithmetic.divide(0, 1), **form)
        return self._of_path(path_weights.path_probability, self._optima.first(), form)

    @one_value
    def best_path_posterior(self, **form: Unpack[Form]) -> Value:
        """max P(z | y)."""
        return self._of_path(path_weights.path_posterior, self._existing_optima().first(), form)

    def top_paths(self, k: int, **form: Unpack[Form]) -> list[tuple[NamedPath, Value]]:
        """The k best paths of positive weight, best first, each with P(z, y)."""
        if k < 1:
            raise InputError(f"`k` is {k}; ask for at least one path", ("k",))
        limits.require(k, limits.TOP_PATHS, "the number of top paths")
        self._existing_optima()
        return [
            (self.named(path), self._of_path(path_weights.path_probability, path, form))
            for path in viterbi.top_paths(self.arithmetic, self.lifted(self.arithmetic), k)
        ]

    # One given path

    path_probability = _of_given_path(path_weights.path_probability)
    path_posterior = _of_given_path(path_weights.path_posterior)
    path_prior = _of_given_path(path_weights.path_prior)
    observations_given_path = _of_given_path(path_weights.observations_given_path)

    def _of_path(self, formula: Callable[..., Value], path: Path, form: Form) -> Value:
        return self.value(partial(formula, path=path), **form)

    def _largest(self, formula: TableFormula) -> list[tuple[Label, ...]]:
        self._require_order()

        def emitting(arithmetic: Arithmetic, chain: Chain, steps: range) -> sums.Rows:
            return ([*sums.emitting(chain, row)] for row in formula(arithmetic, chain, steps))

        computation = self._computation(emitting, range(len(self)))
        computation.in_hardware = partial(in_hardware, formula, [self.chain])
        tied = computation.maximisers()
        return [
            tuple(labels.names[i] for i in positions)
            for labels, positions in zip(self.labels, tied, strict=True)
        ]

    @cached_property
    def _optima(self) -> Optima:
        self._require_order()
        if self.chain.is_lazy and self.arithmetic.ordered:
            return pruned_optima(self.arithmetic, self.chain)
        return optima(self.arithmetic, self.lifted(self.arithmetic))

    def _existing_optima(self) -> Optima:
        if not self._optima.ends:
            raise recurrence.zero_evidence(self.chain)
        return self._optima

    def _require_order(self) -> None:
        if not self.arithmetic.ordered:
            raise InputError(
                "which path is best depends on the symbols' values; substitute numbers or, for one "
                "free parameter, use `best_path_intervals` (in `solve`, with `--show`)"
            )
