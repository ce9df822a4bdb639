"""The trellis of an HMM and one sequence of observations."""

import operator
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack

from exacthmm.core.engine.arithmetic import arithmetic_for
from exacthmm.core.engine.chain import ZERO, Chain, Matrix, Pooled, Vector
from exacthmm.core.engine.computation import Form
from exacthmm.core.enumeration import Enumeration
from exacthmm.core.inputs.hmm_parameters import RowReader
from exacthmm.core.inputs.labels import Label, as_list, require_steps
from exacthmm.core.inputs.weights import Row
from exacthmm.core.models.lattice import Lattice
from exacthmm.core.models.learning import Parameters, Symbols, Training
from exacthmm.core.models.trellis import Trellis
from exacthmm.errors import InputError, unknown

if TYPE_CHECKING:
    from exacthmm.core.models.hmm import HMM


class Run(Trellis):
    """What `HMM.observe` returns: a trellis that remembers its model and observations."""

    model: "HMM"
    given: Sequence[Label]  # the observations as they came
    symbol_at: Mapping[Label, int | None]  # the position of each of those among the symbols
    known: Mapping[int, int]  # step from 0 -> position of the state
    evidence: Sequence[Row] | None
    transitions: Sequence[tuple[Row, ...]] | None

    def __init__(
        self,
        model: "HMM",
        observations: Any,
        known: Mapping[int, Label] | None = None,
        evidence: Sequence[Any] | None = None,
        transitions: Sequence[Any] | None = None,
    ) -> None:
        if observations is None and evidence is not None:
            observations = [None] * len(as_list(evidence, ("evidence",)))
        given, symbol_at = _read_observations(model, observations)
        initial, final = model.ends
        vectors = {name: model.evidence_of(symbol) for name, symbol in symbol_at.items()}
        matrices = Pooled.repeated(model.matrix, len(given) - 1)
        vars(self).update(
            model=model,
            given=given,
            symbol_at=symbol_at,
            known={},
            evidence=None,
            transitions=None,
            labels=(model.state_labels,) * len(given),
            chain=Chain(initial, matrices, Pooled(vectors, given), final),
            arithmetic=model.arithmetic,
        )
        if known or evidence is not None or transitions is not None:
            self._add_side_information(known or {}, evidence, transitions)

    def _add_side_information(self, known: Any, evidence: Any, transitions: Any) -> None:
        model, chain, states = self.model, self.chain, self.model.state_labels
        reader = RowReader(model.scale, model.stochastic, states)
        fixed = _read_known(known, self)
        vectors = list(chain.evidence)
        if evidence is not None:
            rows = _one_a_step(evidence, len(self), "evidence", "row for each observation")
            evidence = [reader.vector(row, states, ("evidence", t)) for t, row in enumerate(rows)]
            vectors = [
                Vector(row if self.symbol_at[name] is None else [*map(operator.mul, v.values, row)])
                for name, v, row in zip(self.given, vectors, evidence, strict=True)
            ]
        masked: dict[tuple[Vector, int], Vector] = {}
        for step, state in fixed.items():
            only = [w if i == state else ZERO for i, w in enumerate(vectors[step].values)]
            vectors[step] = masked.setdefault((vectors[step], state), Vector(only))
        chain = chain._replace(evidence=Pooled.of(vectors))
        if transitions is not None:
            each = "matrix for each observation after the first"
            given = _one_a_step(transitions, len(self) - 1, "transitions", each)
            read: dict[int, tuple[Row, ...]] = {}
            for step, rows in enumerate(given):
                if id(rows) not in read:
                    read[id(rows)] = reader.transitions(
                        rows,
                        ("transitions", step),
                        model.orientation == "columns",
                        model.final_as_given,
                    )
            sparse = {key: Matrix.from_rows(rows) for key, rows in read.items()}
            transitions = [read[id(rows)] for rows in given]
            chain = chain._replace(matrices=Pooled.of(sparse[id(rows)] for rows in given))
        vars(self).update(
            known=fixed,
            evidence=evidence,
            transitions=transitions,
            chain=chain,
            arithmetic=arithmetic_for([*model.unusual, *reader.unusual]),
        )

    @property
    def symbols(self) -> Symbols:
        """The observations by position among the model's symbols; None where one is missing."""
        return tuple(map(self.symbol_at.__getitem__, self.given))

    @property
    def observations(self) -> tuple[Label, ...]:
        """The observed symbols; None where one is missing."""
        names = self.model.symbols
        return tuple(None if symbol is None else names[symbol] for symbol in self.symbols)

    @property
    def is_plain(self) -> bool:
        """Whether the model and the observations say everything about this trellis."""
        return not self.known and self.evidence is None and self.transitions is None

    def enumerate(self) -> Enumeration:
        return Enumeration.of_model(
            self.model, self.symbols, self.known, self.evidence, self.transitions
        )

    def reestimated_initial(self, iteration: int = 1, **form: Unpack[Form]) -> Any:
        """The start vector after `iteration` Baum-Welch steps."""
        return self._reestimated(iteration, form).initial

    def reestimated_transition(self, iteration: int = 1, **form: Unpack[Form]) -> Any:
        """The transition matrix after `iteration` Baum-Welch steps."""
        return self._reestimated(iteration, form).transition

    def reestimated_emission(self, iteration: int = 1, **form: Unpack[Form]) -> Any:
        """The emission matrix after `iteration` Baum-Welch steps."""
        return self._reestimated(iteration, form).emission

    def reestimated_final(self, iteration: int = 1, **form: Unpack[Form]) -> Any:
        """The end weights after `iteration` Baum-Welch steps."""
        return self._reestimated(iteration, form).final

    def _reestimated(self, iteration: int, form: Form) -> Parameters:
        from exacthmm.core.models.sequences import Sequences  # which is built on this module

        return Sequences(self.model, (self,)).baum_welch(iteration, Training(), **form)

    def _from_step_zero(self, first: int = 1) -> Lattice:
        return self.from_prior if self.model.has_prior else super()._from_step_zero(first)

    @cached_property
    def from_prior(self) -> Trellis:
        """This trellis with the layer of the prior in front, where nothing is observed."""
        model, chain = self.model, self.chain
        longer = Chain(
            Vector(model.start),
            Pooled.of([model.matrix, *chain.matrices]),
            Pooled.of([model.evidence_of(None), *chain.evidence]),
            chain.final,
        )
        return self.with_chain(longer)


def _read_observations(model: "HMM", observations: Any) -> tuple[Sequence[Label], dict[Label, Any]]:
    where, symbols = ("observations",), model.symbol_labels
    if getattr(observations, "shape", ())[1:] == (1,):
        observations = observations[:, 0]  # one column, as scikit-learn has it
    given = tuple(symbols.words(() if observations is None else observations, where))
    require_steps(len(given), where)
    try:
        symbol_at = {name: symbols.find(name) for name in set(given)}
    except TypeError:
        raise InputError(
            "each observation must be one symbol; several sequences go in `sequences` "
            "(`observe_all` in Python)",
            where,
        ) from None
    if None in symbol_at.values():
        for step, name in enumerate(given):
            if symbol_at[name] is None and name is not None and name != "?":
                message = f"at step {step + 1}, {unknown(symbols.kind, name, symbols.names)}"
                raise InputError(message, (*where, step))
    return given, symbol_at


def _read_known(known: Any, run: Run) -> dict[int, int]:
    if not isinstance(known, Mapping):
        raise InputError("`known` must map steps to states, such as {2: A}", ("known",))
    fixed = {}
    for step, state in known.items():
        if not (str(step).isdecimal() and len(str(step)) < 10 and 1 <= int(step) <= len(run)):
            message = f"`known` names step {step}; use a step from 1 to {len(run)}"
            raise InputError(message, ("known", step))
        fixed[int(step) - 1] = run.model.state_labels.index(state, ("known", step))
    return fixed


def _one_a_step(given: Any, count: int, key: str, each: str) -> Sequence[Any]:
    items = as_list(given, (key,))
    if len(items) != count:
        raise InputError(f"`{key}` has {len(items)} entries, not {count}; give one {each}", (key,))
    return items
