"""The hidden Markov model."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, Unpack

from exacthmm.core.engine import recurrence, sums
from exacthmm.core.engine.arithmetic import Arithmetic
from exacthmm.core.engine.chain import ONE, ZERO, Chain, Matrix, Pooled, Vector, Weight
from exacthmm.core.engine.computation import Form
from exacthmm.core.engine.semirings import SUM_PRODUCT
from exacthmm.core.frozen import Frozen
from exacthmm.core.inputs.hmm_parameters import read_model
from exacthmm.core.inputs.labels import Label, Labels, require_steps
from exacthmm.core.inputs.weights import Row
from exacthmm.core.models.learning import PARTS, Parameters, Training
from exacthmm.core.models.run import Run
from exacthmm.core.models.sequences import Sequences
from exacthmm.core.models.trellis import Trellis
from exacthmm.errors import InputError


class HMM(Frozen):
    """A hidden Markov model whose exact parameters are used as written, never renormalised.

    Rows are "from", as lists or as mappings in which what is left out is 0. Give `prior` in place
    of `initial` where one transition comes before the first emission, `final` for end weights, and
    no `emission` for a plain Markov chain. With `scale`, the parameters are logarithms, taken
    literally.

    Raises InputError for a row that does not sum to 1, unless `stochastic` is false. `notes` lists
    the rows that miss 1 only by their rounding.
    """

    state_labels: Labels
    symbol_labels: Labels
    start: Row  # `initial` or `prior`, whichever was given
    has_prior: bool
    transition: tuple[Row, ...]
    emission: tuple[Row, ...]
    final: Row | None
    final_as_given: Sequence[Any] | None  # its printed digits excuse a row of `transitions`
    orientation: str  # as given; the attributes above always have row = from
    scale: str
    stochastic: bool
    notes: tuple[str, ...]
    unusual: tuple[Weight, ...]  # the weights that are not fractions
    arithmetic: Arithmetic

    def __init__(
        self,
        initial: Any = None,
        transition: Any = None,
        emission: Any = None,
        *,
        states: Any = None,
        symbols: Any = None,
        final: Any = None,
        prior: Any = None,
        orientation: str = "rows",
        scale: str = "linear",
        stochastic: bool = True,
    ) -> None:
        vars(self).update(
            read_model(
                initial, prior, transition, emission, final, states, symbols,
                orientation=orientation, scale=scale, stochastic=stochastic,
            )
        )  # fmt: skip

    @property
    def states(self) -> tuple[Label, ...]:
        return self.state_labels.names

    @property
    def symbols(self) -> tuple[Label, ...]:
        return self.symbol_labels.names

    @property
    def is_markov_chain(self) -> bool:
        """Whether it has no emissions of its own, so that its states are what is observed."""
        return self.symbol_labels.kind == "state"

    @property
    def prior(self) -> Row | None:
        """The weights of the state before the first step, if the model was given that way."""
        return self.start if self.has_prior else None

    @property
    def initial(self) -> Row:
        """The weights of the state at the first step."""
        if not self.has_prior:
            return self.start
        return tuple(ZERO + w for w in recurrence.propagate(SUM_PRODUCT, self.start, self.matrix))

    @property
    def parameters(self) -> Parameters:
        """As given: `initial` is the prior if there is one, and `final` defaults to 1."""
        ends = self.final or (ONE,) * len(self.states)
        return Parameters(self.start, self.transition, self.emission, ends)

    def with_parameters(self, parameters: Parameters) -> "HMM":
        """A model of the same kind and names, with other exact weights."""
        return HMM(
            None if self.has_prior else parameters.initial,
            parameters.transition,
            None if self.is_markov_chain else parameters.emission,
            prior=parameters.initial if self.has_prior else None,
            final=None if self.final is None else parameters.final,
            states=self.states,
            symbols=None if self.is_markov_chain else self.symbols,
            stochastic=False,
        )

    def observe(
        self,
        observations: Any = None,
        *,
        known: Mapping[int, Label] | None = None,
        evidence: Sequence[Any] | None = None,
        transitions: Sequence[Any] | None = None,
    ) -> Run:
        """The trellis of one sequence, in which `None` or `?` is a missing observation.

        `known` fixes the state at some steps (from 1). `evidence` gives further weights, one row a
        step, such as densities. `transitions` gives the T - 1 matrices of a time-varying chain.
        """
        return Run(self, observations, known, evidence, transitions)

    def observe_all(self, sequences: Sequence[Any]) -> Sequences:
        """Independent sequences, which are never joined."""
        return Sequences.of(self, sequences)

    def baum_welch(
        self,
        sequences: Sequence[Any],
        iterations: int = 1,
        *,
        update: Sequence[str] | str = PARTS,
        pseudocount: Any = 0,
        unvisited: str = "keep",
        **form: Unpack[Form],
    ) -> Parameters:
        """The parameters after so many Baum-Welch steps; see `Training` for the options.

        Exact denominators explode, so more than a few steps need `digits` or `places`.
        """
        training = Training(update, pseudocount, unvisited)
        return self.observe_all(sequences).baum_welch(iterations, training, **form)

    def viterbi_training(
        self,
        sequences: Sequence[Any],
        iterations: int = 1,
        *,
        update: Sequence[str] | str = PARTS,
        pseudocount: Any = 0,
        unvisited: str = "keep",
        **form: Unpack[Form],
    ) -> Parameters:
        """The parameters after so many rounds of decoding, then counting along the best paths."""
        training = Training(update, pseudocount, unvisited)
        return self.observe_all(sequences).viterbi_training(iterations, training, **form)

    @classmethod
    def from_paths(
        cls,
        paths: Sequence[Any],
        sequences: Sequence[Any] | None = None,
        *,
        states: Any,
        symbols: Any = None,
        pseudocount: Any = 0,
    ) -> "HMM":
        """The model that counting along labelled paths gives; without `sequences`, a Markov chain.

        A state that is never visited, or never left, gets a uniform row.
        """
        if (sequences is None) != (symbols is None):
            raise InputError("give both `sequences` and `symbols`, or neither")
        blank = cls.uniform(states, symbols)
        data = blank.observe_all(paths if sequences is None else sequences)
        return blank.with_parameters(data.estimate(paths, Training(PARTS, pseudocount)))

    @classmethod
    def uniform(cls, states: Any, symbols: Any = None) -> "HMM":
        """The model in which everything is equally likely; without `symbols`, a Markov chain."""
        names = Labels(states, "state", ("states",)).names
        row, emission = [Fraction(1, len(names))] * len(names), None
        if symbols is not None:
            count = len(Labels(symbols, "symbol", ("symbols",)))
            emission = [[Fraction(1, count)] * count] * len(names)
        return cls(row, [row] * len(names), emission, states=names, symbols=symbols)

    def n_step_transition(self, steps: int, **form: Unpack[Form]) -> list[list[Any]]:
        """P(zt+steps | zt): the transition matrix to the power `steps`."""
        states = range(len(self.states))
        starts = (Vector([int(i == j) for j in states]) for i in states)
        return [self._unobserved(start, steps, "steps", form) for start in starts]

    def state_distribution(self, t: int, **form: Unpack[Form]) -> list[Any]:
        """P(zt) before anything is observed. Step 0 is the prior, if there is one."""
        return self._unobserved(Vector(self.start), t - 1 + self.has_prior, "t", form)

    def _unobserved(self, start: Vector, moves: int, key: str, form: Form) -> list[Any]:
        if moves < 0:
            raise InputError(f"`{key}` is too small: that is before the chain starts", (key,))
        require_steps(moves + 1, (key,))
        anything = self.evidence_of(None)
        chain = Chain(
            start,
            Pooled.repeated(self.matrix, moves),
            Pooled.repeated(anything, moves + 1),
            anything,
        )
        trellis = Trellis.of_chain((self.state_labels,) * (moves + 1), chain, self.arithmetic)
        return trellis.table(sums.forward, moves + 1, **form)  # type: ignore[no-any-return]

    @cached_property
    def matrix(self) -> Matrix:
        """The transitions in sparse form, shared by all of this model's trellises."""
        return Matrix.from_rows(self.transition)

    @cached_property
    def ends(self) -> tuple[Vector, Vector]:
        """The initial and final weights, shared likewise."""
        final = self.evidence_of(None) if self.final is None else Vector(self.final)
        return Vector(self.initial), final

    def evidence_of(self, symbol: int | None) -> Vector:
        """Each state's weight of emitting the symbol at this position; 1 for a missing one."""
        vectors: dict[int | None, Vector] = vars(self).setdefault("_evidence", {})
        if symbol not in vectors:
            vectors[symbol] = Vector(
                [ONE if symbol is None else row[symbol] for row in self.emission]
            )
        return vectors[symbol]

    def _identity(self) -> tuple[Any, ...]:
        return self.states, self.symbols, self.has_prior, self.final, *self.parameters

    def __eq__(self, other: object) -> bool:
        return isinstance(other, HMM) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __repr__(self) -> str:
        return f"<HMM of {len(self.states)} states and {len(self.symbols)} symbols>"
