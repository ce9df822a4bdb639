"""The hidden Markov model: P(z, y) = initial(z1) emission(z1, y1) transition(z1, z2) ... final(zT).

With a `prior`, a state z0 comes first. It emits nothing, and is summed over. `silent.py` has the
states that never emit, and `numbers/densities.py` the emissions that are no table.
"""

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partialmethod
from typing import Any, Unpack

from exacthmm.core.engine.arithmetic import Arithmetic
from exacthmm.core.engine.bounds import with_bounds
from exacthmm.core.engine.chain import ONE, ZERO, Chain, Matrix, Vector
from exacthmm.core.engine.computation import Form
from exacthmm.core.enumeration import Enumeration, of_model
from exacthmm.core.inputs.densities import read_points
from exacthmm.core.inputs.hmm_parameters import is_stationary, read_hmm
from exacthmm.core.inputs.labels import Label, Labels, as_list
from exacthmm.core.inputs.observations import (
    Observed,
    read_evidence,
    read_known,
    read_observations,
    read_transitions,
)
from exacthmm.core.inputs.rows import RowReader
from exacthmm.core.inputs.weights import Listed, Row
from exacthmm.core.models.markov.layout import compiler
from exacthmm.core.models.markov.learning import Learner
from exacthmm.core.models.markov.long_run import MarkovChain
from exacthmm.core.models.markov.moments import Addresses
from exacthmm.core.models.markov.predictions import Predicting
from exacthmm.core.models.markov.reestimation import PARTS, Parameters, Training
from exacthmm.core.models.markov.silent import SilentTrellis
from exacthmm.core.models.model import Model
from exacthmm.core.models.runner import Values
from exacthmm.core.models.sequences import Sequences
from exacthmm.core.notebook import ShownInNotebooks
from exacthmm.core.numbers.densities import Densities
from exacthmm.core.pooled import Pooled
from exacthmm.errors import InputError


class HMM(MarkovChain, Model[Observed], ShownInNotebooks):
    """A hidden Markov model whose exact parameters are used as written, never renormalised.

    Rows are "from", as lists or as mappings in which what is left out is 0. Give `prior` in place
    of `initial` where one transition comes before the first emission, `final` for end weights, and
    no `emission` for a plain Markov chain. With `scale`, the parameters are logarithms, taken
    literally, or costs.

    `gaussian={"mean": [...], "variance": [...]}` or `poisson={"rate": [...]}` replaces `emission`.
    A state emits nothing if `silent` lists it, or if it has no real emission row.

    Raises InputError for a row that does not sum to 1, unless `stochastic` is false. `notes` lists
    the rows that miss 1 only by their rounding.
    """

    def __init__(
        self, initial: Listed | None = None, transition: Listed | None = None,
        emission: Listed | None = None, *, states: Listed | None = None,
        symbols: Listed | None = None, final: Listed | None = None, prior: Listed | None = None,
        orientation: str = "rows", scale: str = "linear", stochastic: bool = True,
        silent: Listed | None = None, gaussian: Listed | None = None, poisson: Listed | None = None,
    ) -> None:  # fmt: skip
        weights = initial, prior, transition, emission, final
        families = {"gaussian": gaussian, "poisson": poisson}
        read = read_hmm(*weights, states, symbols, orientation, scale, stochastic, silent, families)
        vars(self).update(vars(read))
        if is_stationary(initial):
            if self.unusual:
                raise InputError(
                    "`initial: stationary` needs fractions; give its weights", ("initial",)
                )
            vars(self).update(given_start=tuple(self.stationary()))

    @property
    def parameters(self) -> Parameters:
        """As given: `initial` is the prior if there is one.

        By default `final` is 1 for the end states or, if there are none, for all that emit.
        """
        return self._with_rows(self.transition, self.emission)

    @cached_property
    def _weights(self) -> Callable[[Observed], Chain]:
        if self.silence:
            return self.compiler(self.parameters)
        return self.compiler(self._with_rows(self.stored_transition, self.stored_emission))

    def _with_rows(self, transition: Sequence[Row], emission: Sequence[Row]) -> Parameters:
        states = range(len(self.start))
        ends = self.silence and (self.silence.ends or {*states} - self.silence.states)
        final = self.final or tuple(ONE if not ends or state in ends else ZERO for state in states)
        return Parameters(self.start, transition, self.densities or emission, final)

    @property
    def placed(self) -> Parameters:
        return self.parameters._replace(emission=self.emission)

    def layers(self, data: Observed) -> Sequence[Labels]:
        return (self.state_labels,) * len(data.order)

    def compiler(self, parameters: Parameters) -> Callable[[Observed], Chain]:
        if self.densities and not isinstance(parameters.emission, Densities):
            parameters = parameters._replace(emission=Addresses())
        return compiler(parameters, self.start_name == "prior", self.silence)

    @property
    def states(self) -> tuple[Label, ...]:
        return self.state_labels.names

    @property
    def symbols(self) -> tuple[Label, ...]:
        return self.symbol_labels.names

    @property
    def silent(self) -> tuple[Label, ...]:
        """The states that emit nothing."""
        return tuple(self.states[i] for i in sorted(self.silence.states if self.silence else ()))

    @property
    def is_markov_chain(self) -> bool:
        """Whether it has no emissions of its own, so that its states are what is observed."""
        return self.symbol_labels.kind == "state"

    @property
    def prior(self) -> Row | None:
        """The weights of the state before the first step, if the model was given that way."""
        return self.start if self.start_name == "prior" else None

    @property
    def initial(self) -> Row:
        """The weights of the first state of a path."""
        if not self.prior:
            return self.start
        return tuple(ZERO + weight for weight in self.observe([None]).chain.initial.values)

    def with_parameters(self, parameters: Parameters, start_name: str | None = None) -> "HMM":
        """A model of the same kind and names, with other exact weights."""
        given: dict[str, Any] = {start_name or self.start_name: parameters.initial}
        if self.densities:
            given[type(self.densities).__name__.lower()] = parameters.emission
        elif not self.is_markov_chain:
            given |= {"emission": parameters.emission, "symbols": self.symbols}
        return HMM(
            **given,
            transition=parameters.transition,
            final=None if self.final is None else parameters.final,
            states=self.states,
            silent=self.silent,
            stochastic=False,
        )

    def observe(
        self, observations: Listed | None = None, *, known: Mapping[int, Label] | None = None,
        evidence: Listed | None = None, transitions: Listed | None = None,
    ) -> "Run":  # fmt: skip
        """The trellis of one sequence, in which `None` or `?` is a missing observation.

        `known` fixes the state at some steps (from 1). `evidence` gives further weights, one row a
        step, such as densities. `transitions` gives the T - 1 matrices of a time-varying chain.
        """
        if observations is None and evidence is not None:
            observations = [None] * len(as_list(evidence, ("evidence",)))
        observed = (
            read_points(observations, self.densities)
            if self.densities
            else read_observations(observations, self.symbol_labels)
        )
        if known or evidence is not None or transitions is not None:
            return self._informed(observed, known or {}, evidence, transitions)
        return self._run(observed, self._weights(observed), self.arithmetic)

    def _run(self, observed: Observed, chain: Chain, arithmetic: Arithmetic) -> "Run":
        return (SilentRun if self.silence else Run)(self, observed, chain, arithmetic)

    def _informed(
        self, observed: Observed, known: object, evidence: Listed | None, transitions: Listed | None
    ) -> "Run":
        reader = RowReader(self.scale, self.stochastic, self.state_labels)
        reader.unusual += self.unusual
        chain, steps = self._weights(observed), len(observed)
        vectors, first = list(chain.evidence), chain.length - steps  # the layer of step 1
        fixed = read_known(known, self.state_labels, steps)
        if self.silence and (transitions is not None or self.silence.states & {*fixed.values()}):
            key = "known" if transitions is None else "transitions"
            raise InputError(f"`{key}` cannot involve silent states; remove it", (key,))
        if evidence is not None:
            evidence = read_evidence(evidence, reader, steps)
            vectors[first:] = (
                vector.with_values(map(operator.mul, vector.values, (*row, 1)))
                for vector, row in zip(vectors[first:], evidence, strict=True)
            )
        masked: dict[tuple[Vector, int], Vector] = {}
        for step, state in fixed.items():
            vector = vectors[first + step]
            only = [weight if i == state else ZERO for i, weight in enumerate(vector.values)]
            vectors[first + step] = masked.setdefault((vector, state), vector.with_values(only))
        chain = chain._replace(evidence=Pooled.of(vectors))
        if transitions is not None:
            varying = read_transitions(transitions, reader, self, steps)
            matrices = [*chain.matrices.part(0, first), *varying.map(Matrix.from_rows)]
            chain, transitions = chain._replace(matrices=Pooled.of(matrices)), list(varying)
        arithmetic = self.arithmetic if self.densities else reader.arithmetic
        if not reader.arithmetic.ordered and self.densities:
            raise InputError("densities and symbols cannot be mixed; give numbers")
        run = self._run(observed, chain, arithmetic.uncleared() if self.silence else arithmetic)
        vars(run).update(known=fixed, evidence=evidence, transitions=transitions)
        return run

    def observe_all(self, sequences: Listed) -> "Sequences[Run]":
        """Independent sequences, which are never joined."""
        runs = []
        for index, observations in enumerate(as_list(sequences, ("sequences",))):
            try:
                runs.append(self.observe(observations))
            except InputError as error:
                where = ("sequences", index, *error.where[1:])
                raise type(error)(f"in sequence {index + 1}: {error.message}", where) from None
        if not runs:
            raise InputError("`sequences` is empty; give at least one", ("sequences",))
        return Sequences(runs)

    def learner(self, runs: Sequence["Run"], training: Training) -> Learner:
        if not all(run.is_plain for run in runs):
            extras = "`known`, `evidence` and `transitions`"
            raise InputError(f"learning needs plain observations; remove {extras}")
        if self.is_markov_chain:
            training = replace(training, update=sorted(training.updated - {"emission"}))
        return Learner(self.parameters, runs, training, self._has_ends_in_rows())

    def _has_ends_in_rows(self) -> bool:
        """Whether the transition rows come closer to 1 with their end weights than without."""
        if self.final is None:
            return False
        moves, ends, count = sum(map(sum, self.transition)), sum(self.final), len(self.final)
        if not self.arithmetic.ordered:
            gap: Any = moves + ends - count
            return bool((gap if isinstance(gap, Fraction) else gap.cancel()) == 0)
        return bool(2 * moves + ends <= 2 * count and all(end <= 1 for end in self.final))

    def baum_welch(
        self, sequences: Listed, iterations: int = 1, *, update: Sequence[str] | str = PARTS,
        pseudocount: object = 0, unvisited: str = "keep", **form: Unpack[Form],
    ) -> Parameters:  # fmt: skip
        """The parameters after so many Baum-Welch steps; see `Training` for the options.

        Exact denominators explode, so more than a few steps need `digits` or `places`.
        """
        training = Training(update, pseudocount, unvisited)
        return self.learner(self.observe_all(sequences), training).baum_welch(iterations, **form)

    def viterbi_training(
        self, sequences: Listed, iterations: int = 1, *, update: Sequence[str] | str = PARTS,
        pseudocount: object = 0, unvisited: str = "keep", **form: Unpack[Form],
    ) -> Parameters:  # fmt: skip
        """The parameters after so many rounds of decoding, then counting along the best paths."""
        training = Training(update, pseudocount, unvisited)
        learner = self.learner(self.observe_all(sequences), training)
        return learner.viterbi_training(iterations, **form)

    @classmethod
    def from_paths(
        cls, paths: Listed, sequences: Listed | None = None, *, states: Listed,
        symbols: Listed | None = None, pseudocount: object = 0,
    ) -> "HMM":  # fmt: skip
        """The model that counting along labelled paths gives; without `sequences`, a Markov chain.

        A state that is never visited, or never left, gets a uniform row.
        """
        if (sequences is None) != (symbols is None):
            raise InputError("give both `sequences` and `symbols`, or neither")
        blank = cls.uniform(states, symbols)
        runs = blank.observe_all(paths if sequences is None else sequences)
        learner = blank.learner(runs, Training(PARTS, pseudocount))
        return blank.with_parameters(learner.estimate(paths))

    @classmethod
    def uniform(cls, states: Listed, symbols: Listed | None = None) -> "HMM":
        """The model in which everything is equally likely; without `symbols`, a Markov chain."""
        names = Labels(states, "state", ("states",)).names
        row, emission = [Fraction(1, len(names))] * len(names), None
        if symbols is not None:
            count = len(Labels(symbols, "symbol", ("symbols",)))
            emission = [[Fraction(1, count)] * count] * len(names)
        return cls(row, [row] * len(names), emission, states=names, symbols=symbols)

    def trellis(self, data: Observed) -> "Run":
        return self._run(data, self._weights(data), self.arithmetic)

    def _identity(self) -> tuple[object, ...]:
        names = self.states, self.symbols, self.start_name, self.silent
        return *names, self.given_start, self.transition, self.emission, self.densities, self.final

    def __eq__(self, other: object) -> bool:
        return isinstance(other, HMM) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __repr__(self) -> str:
        family = f"{type(self.densities).__name__} emissions"
        emits = family if self.densities else f"{len(self.symbols)} symbols"
        return f"<HMM of {len(self.states)} states and {emits}>"


class Run(Predicting):
    """What `HMM.observe` returns: a trellis that remembers its model and observations."""

    model: HMM
    known: Mapping[int, int] = {}  # step from 0 -> position of the state
    evidence: Sequence[Row] | None = None

    @property
    def symbols(self) -> tuple[int | None, ...]:
        """The observations by position among the model's symbols; None where one is no symbol."""
        return (None,) * len(self) if self.model.densities else tuple(self.data)

    @property
    def observations(self) -> tuple[Label, ...]:
        """The observed symbols or numbers; None where one is missing."""
        if self.model.densities:
            return tuple(self.data)
        return tuple(None if i is None else self.model.symbols[i] for i in self.data)

    @property
    def is_plain(self) -> bool:
        """Whether the model and the observations say everything about this trellis."""
        return not self.known and self.evidence is None and self.transitions is None

    def enumerate(self) -> Enumeration:
        return of_model(self.model, tuple(self.data), self.known, self.evidence, self.transitions)

    @with_bounds
    def _reestimated(self, part: str, iteration: int = 1, **form: Unpack[Form]) -> Values:
        """One part of the model, after `iteration` Baum-Welch steps."""
        return self.model.learner([self], Training()).baum_welch(iteration, **form).part(part)

    reestimated_initial = partialmethod(_reestimated, "initial")
    reestimated_transition = partialmethod(_reestimated, "transition")
    reestimated_emission = partialmethod(_reestimated, "emission")
    reestimated_final = partialmethod(_reestimated, "final")
    reestimated_mean = partialmethod(_reestimated, "mean")
    reestimated_variance = partialmethod(_reestimated, "variance")
    reestimated_rate = partialmethod(_reestimated, "rate")


class SilentRun(SilentTrellis, Run):
    """That of a model with silent states."""

    def is_moot(self, t: int, state: int, backwards: bool) -> bool:
        """So they do for the end before the last step, and for the start after step 0."""
        silence = self.model.silence
        assert silence is not None
        if not backwards:
            return state in silence.ends and 0 < t < len(self)
        if state not in silence.states:
            return t == 0
        return t > 0 and all(target != state for _, target in silence.moves)
