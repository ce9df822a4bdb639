"""The trellis, with one method a quantity."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import Any, Unpack

from exacthmm import limits
from exacthmm.core.engine import best_paths, path_weights, sums, viterbi
from exacthmm.core.engine.arithmetic import arithmetic_for
from exacthmm.core.engine.chain import ONE, Chain, Matrix, Pooled, Vector
from exacthmm.core.engine.computation import Form
from exacthmm.core.engine.top_paths import top_paths
from exacthmm.core.enumeration import Enumeration
from exacthmm.core.inputs.labels import Label, Labels, as_list, require_steps
from exacthmm.core.inputs.weights import WeightReader
from exacthmm.core.models.lattice import Lattice
from exacthmm.errors import InputError

NamedPath = tuple[Label, ...]


class Trellis(Lattice):
    """Layers of vertices with initial, edge and final weights, all non-negative and exact.

    `edges` has one mapping (`{s: {a: 2, b: 2}}`) or list of rows for each pair of neighbouring
    layers. `evidence` optionally weighs each vertex. `initial` and `final` default to 1 everywhere.

    Tables are indexed `[step][state]` from 0. Give `t` (from 1) for one step's row and `state` for
    one cell, which are computed without the rest. Every numeric quantity takes `digits`, `places`
    and `scale`. Posteriors and best paths raise ZeroEvidenceError where every path weighs 0.
    """

    def __init__(
        self,
        layers: Sequence[Any],
        initial: Any = None,
        edges: Sequence[Any] = (),
        final: Any = None,
        *,
        evidence: Sequence[Any] | None = None,
        scale: str = "linear",
    ) -> None:
        layers, edges = as_list(layers, ("layers",)), as_list(edges, ("edges",))
        require_steps(len(layers), ("layers",))
        if len(edges) != len(layers) - 1:
            raise InputError(
                f"{len(layers)} layers need {len(layers) - 1} sets of edges, but `edges` has "
                f"{len(edges)}; give one for each pair of neighbouring layers",
                ("edges",),
            )
        if evidence is not None and len(evidence := as_list(evidence, ("evidence",))) != len(
            layers
        ):
            raise InputError("`evidence` needs one row for each layer", ("evidence",))
        reader = WeightReader(scale)
        by_identity: dict[int, Labels] = {}
        for step, names in enumerate(layers):
            if id(names) not in by_identity:
                by_identity[id(names)] = Labels(names, "state", ("layers", step))
                limits.require(len(by_identity[id(names)]), limits.STATES, "the number of states")
        labels = [by_identity[id(names)] for names in layers]
        ones = {layer: Vector([ONE] * len(layer)) for layer in by_identity.values()}

        def vector(given: Any, layer: Labels, *where: object) -> Vector:
            return ones[layer] if given is None else Vector(reader.vector(given, layer, where))

        read: dict[tuple[object, ...], Matrix] = {}
        keys = [(id(given), *pair) for given, pair in zip(edges, pairwise(labels), strict=True)]
        for step, key in enumerate(keys):
            if key not in read:
                rows = reader.matrix(edges[step], *key[1:], ("edges", step))
                read[key] = Matrix.from_rows(rows)
        chain = Chain(
            vector(initial, labels[0], "initial"),
            Pooled.of(map(read.__getitem__, keys)),
            Pooled.of(
                vector(evidence and evidence[step], layer, "evidence", step)
                for step, layer in enumerate(labels)
            ),
            vector(final, labels[-1], "final"),
        )
        vars(self).update(labels=labels, chain=chain, arithmetic=arithmetic_for(reader.unusual))

    def __repr__(self) -> str:
        return f"<Trellis of {len(self)} steps, up to {self.chain.width} states>"

    def with_chain(self, chain: Chain) -> "Trellis":
        """A trellis with these names, as far as they reach, and other weights."""
        labels = [*self.labels[: chain.length], *[self.labels[-1]] * (chain.length - len(self))]
        return Trellis.of_chain(labels, chain, self.arithmetic)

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

    def likelihood(self, t: int | None = None, **form: Unpack[Form]) -> Any:
        """P(y): the total weight of all paths. With `t`, P(y1..t), without end weights."""
        if t is None:
            return self._value(sums.likelihood, form)
        return self.prefix_likelihood(t, **form)

    def prefix_likelihood(self, t: int | None = None, **form: Unpack[Form]) -> Any:
        """P(y1..t), for every step."""
        rows = self.table(sums.prefix_likelihoods, t, None, **form)
        return [row[0] for row in rows] if t is None else rows[0]

    def scale_factor(self, t: int | None = None, **form: Unpack[Form]) -> Any:
        """P(yt | y1..t-1), for every step."""
        rows = self.table(sums.scale_factors, t, None, **form)
        return [row[0] for row in rows] if t is None else rows[0]

    def forward(
        self,
        t: int | None = None,
        state: Label = None,
        *,
        normalized: bool = False,
        **form: Unpack[Form],
    ) -> Any:
        """P(y1..t, zt)."""
        return self.table(sums.filtered if normalized else sums.forward, t, state, **form)

    def backward(
        self,
        t: int | None = None,
        state: Label = None,
        *,
        normalized: bool = False,
        **form: Unpack[Form],
    ) -> Any:
        """P(yt+1..T | zt), end weights included."""
        return self.table(
            sums.normalized_backward if normalized else sums.backward, t, state, **form
        )

    def viterbi(
        self,
        t: int | None = None,
        state: Label = None,
        *,
        normalized: bool = False,
        **form: Unpack[Form],
    ) -> Any:
        """The best joint weight P(z1..t, y1..t) of a path that ends in each state."""
        self._require_order()
        formula = viterbi.normalized_viterbi if normalized else viterbi.viterbi
        return self.table(formula, t, state, **form)

    def filtered(self, t: int | None = None, state: Label = None, **form: Unpack[Form]) -> Any:
        """P(zt | y1..t)."""
        return self.table(sums.filtered, t, state, **form)

    def predicted(self, t: int | None = None, state: Label = None, **form: Unpack[Form]) -> Any:
        """P(zt | y1..t-1)."""
        return self.table(sums.predicted, t, state, **form)

    def smoothed(self, t: int | None = None, state: Label = None, **form: Unpack[Form]) -> Any:
        """P(zt | y)."""
        return self.table(sums.smoothed, t, state, **form)

    def pairwise(
        self, t: int | None = None, state: Label = None, to: Label = None, **form: Unpack[Form]
    ) -> Any:
        """P(zt, zt+1 | y), as T - 1 matrices."""
        if len(self) == 1:
            self.smoothed()  # there are no pairs, but zero evidence is still an error
        return self.edge_table(sums.pairwise, t, state, to, first=1, **form)

    def edge_weight(
        self, t: int | None = None, state: Label = None, to: Label = None, **form: Unpack[Form]
    ) -> Any:
        """Transition x evidence on the edge that enters step `t`, as T - 1 matrices."""
        return self.edge_table(sums.edge_weights, t, state, to, first=2, **form)

    def backpointer(self, t: int | None = None, state: Label = None) -> Any:
        """Each vertex's maximising predecessors: none at step 1, or where no path arrives."""
        self._require_order()
        steps = self._steps(t, state, first=1, last=len(self))
        chain = self.lifted(self.arithmetic).prefix(steps.stop)
        pointers = best_paths.all_survivors(self.arithmetic, chain).pointers
        table = [
            [tuple(self.labels[step - 1].names[i] for i in tied) for tied in pointers[step - 1]]
            if step
            else [()] * len(self.labels[0])
            for step in steps
        ]
        if t is None:
            return table
        return table[0] if state is None else table[0][self.labels[t - 1].index(state, ("state",))]

    def best_path(self) -> NamedPath:
        """One optimum: the first best final state, then the first maximising predecessor."""
        return self.named(self._existing_optima().first())

    def best_paths(self) -> Iterator[NamedPath]:
        """Every optimum, lazily, starting with `best_path()`."""
        return map(self.named, self._existing_optima())

    def best_path_count(self) -> int:
        """How many paths tie for best, counted without listing them."""
        return self._existing_optima().count()

    def best_path_probability(self, **form: Unpack[Form]) -> Any:
        """max P(z, y). It is 0 on zero evidence, though no path is then best."""
        path = self._optima.first() if self._optima.ends else [0] * len(self)
        return self._value(partial(path_weights.path_probability, path=path), form)

    def best_path_posterior(self, **form: Unpack[Form]) -> Any:
        """max P(z | y)."""
        path = self._existing_optima().first()
        return self._value(partial(path_weights.path_posterior, path=path), form)

    def top_paths(self, k: int, **form: Unpack[Form]) -> list[tuple[NamedPath, Any]]:
        """The k best paths of positive weight, best first, each with P(z, y)."""
        if k < 1:
            raise InputError(f"`k` is {k}; ask for at least one path", ("k",))
        limits.require(k, limits.TOP_PATHS, "the number of top paths")
        self._existing_optima()
        return [
            (self.named(path), self._value(partial(path_weights.path_probability, path=path), form))
            for path in top_paths(self.arithmetic, self.lifted(self.arithmetic), k)
        ]

    def modes(self) -> list[tuple[Label, ...]]:
        """At each step, every state with the largest smoothed posterior."""
        return self._largest(sums.smoothed)

    def filtered_modes(self) -> list[tuple[Label, ...]]:
        """At each step, every state with the largest filtered posterior."""
        return self._largest(sums.filtered)

    def posterior_path(self) -> NamedPath:
        """The most probable state at each step, chosen separately; of tied states, the first."""
        return tuple(tied[0] for tied in self.modes())

    def path_probability(self, path: Any, **form: Unpack[Form]) -> Any:
        """P(z, y)."""
        return self._of_path(path_weights.path_probability, path, form)

    def path_posterior(self, path: Any, **form: Unpack[Form]) -> Any:
        """P(z | y)."""
        return self._of_path(path_weights.path_posterior, path, form)

    def path_prior(self, path: Any, **form: Unpack[Form]) -> Any:
        """P(z), end weight included."""
        return self._of_path(path_weights.path_prior, path, form)

    def observations_given_path(self, path: Any, **form: Unpack[Form]) -> Any:
        """P(y | z)."""
        return self._of_path(path_weights.observations_given_path, path, form)

    def _of_path(self, formula: Any, path: Any, form: Form) -> Any:
        return self._value(partial(formula, path=self.positions(path)), form)
