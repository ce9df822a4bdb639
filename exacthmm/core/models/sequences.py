"""Independent sequences under one model: their joint likelihood, and learning from them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Unpack

from exacthmm import limits
from exacthmm.core.engine import sums
from exacthmm.core.engine.arithmetic import INTEGERS, Arithmetic, Value
from exacthmm.core.engine.chain import Chain, in_series
from exacthmm.core.engine.computation import Computation, Form
from exacthmm.core.inputs.labels import as_list
from exacthmm.core.models.learning import Learner, Parameters, Training
from exacthmm.core.models.run import Run
from exacthmm.core.models.trellis import Trellis
from exacthmm.core.progress import tracked
from exacthmm.errors import InputError

if TYPE_CHECKING:
    from exacthmm.core.models.hmm import HMM


def joint_likelihood(runs: Sequence[Trellis], **form: Unpack[Form]) -> Any:
    """The product of the likelihoods."""
    return _one_row(
        lambda arithmetic: [_product_of_totals(arithmetic, [run.chain for run in runs])],
        runs[0].arithmetic,
        lambda: sum(run.exact_bits for run in runs),
        sum(map(len, runs)).bit_length() + 2,
    ).rows(**form)[0][0]


@dataclass(frozen=True)
class Sequences(Sequence[Run]):
    """What `HMM.observe_all` returns: one trellis a sequence."""

    model: "HMM"
    runs: tuple[Run, ...]

    @classmethod
    def of(cls, model: "HMM", sequences: Any) -> "Sequences":
        runs = []
        for index, observations in enumerate(as_list(sequences, ("sequences",))):
            try:
                runs.append(model.observe(observations))
            except InputError as error:
                where = ("sequences", index, *error.where[1:])
                raise type(error)(f"in sequence {index + 1}: {error.message}", where) from None
        if not runs:
            raise InputError("`sequences` is empty; give at least one", ("sequences",))
        return cls(model, tuple(runs))

    def __len__(self) -> int:
        return len(self.runs)

    def __getitem__(self, index: Any) -> Any:
        return self.runs[index]

    def likelihood(self, **form: Unpack[Form]) -> Any:
        """The product of the sequences' likelihoods."""
        return joint_likelihood(self.runs, **form)

    def learner(self, training: Training) -> Learner:
        if not all(run.is_plain for run in self.runs):
            raise InputError(
                "learning needs plain observations; remove `known`, `evidence` and `transitions`"
            )
        model = self.model
        if model.is_markov_chain:
            training = replace(training, update=sorted(training.updated - {"emission"}))
        hidden = (None,) * model.has_prior
        data = [hidden + run.symbols for run in self.runs]
        return Learner(model.parameters, data, training, _ends_in_rows(model), len(hidden))

    def baum_welch(self, iterations: int, training: Training, **form: Unpack[Form]) -> Parameters:
        """The parameters after so many Baum-Welch steps."""
        learner = self.learner(training)
        flat = self._trained(learner, iterations, lambda _, parameters: parameters.flat(), form)
        return learner.start.filled(flat)

    def likelihood_after(self, iterations: int, training: Training, **form: Unpack[Form]) -> Any:
        """The joint likelihood under the parameters after so many Baum-Welch steps."""
        learner = self.learner(training)

        def likelihood(arithmetic: Arithmetic, parameters: Parameters) -> list[Value]:
            return [_product_of_totals(arithmetic, [*map(parameters.chain, learner.sequences)])]

        return self._trained(learner, iterations, likelihood, form)[0]

    def viterbi_training(
        self, iterations: int, training: Training, **form: Unpack[Form]
    ) -> Parameters:
        """The parameters after so many rounds of counting along `best_path`."""
        _require_iterations(iterations)
        learner = self.learner(training)
        current = learner.start
        for _ in tracked(range(iterations), iterations, "Viterbi training"):
            model = self.model.with_parameters(current)
            runs = [model.observe(run.observations) for run in self.runs]
            trellises = [run.from_prior if model.has_prior else run for run in runs]
            counts = learner.observed_counts([t.positions(t.best_path()) for t in trellises])
            following = learner.maximize(INTEGERS, current, counts)
            if following == current:
                break
            current = following
        return _in_form(current, form)

    def estimate(self, paths: Any, training: Training, **form: Unpack[Form]) -> Parameters:
        """The parameters that counting along one labelled path for each sequence gives."""
        paths = as_list(paths, ("paths",))
        if len(paths) != len(self):
            raise InputError(
                f"there are {len(paths)} paths for {len(self)} sequences; give one for each",
                ("paths",),
            )
        if self.model.has_prior:
            raise InputError(
                "labelled paths say nothing about a `prior`; use `initial`", ("prior",)
            )
        learner = self.learner(training)
        positions = [run.positions(path) for run, path in zip(self.runs, paths, strict=True)]
        counts = learner.observed_counts(positions)
        return _in_form(learner.maximize(INTEGERS, learner.start, counts), form)

    def _trained(
        self,
        learner: Learner,
        iterations: int,
        read: Callable[[Arithmetic, Parameters], list[Value]],
        form: Form,
    ) -> list[Any]:
        _require_iterations(iterations)
        growth = 4 * sum(map(len, self.runs))
        return _one_row(
            lambda arithmetic: read(arithmetic, learner.baum_welch(arithmetic, iterations)),
            self.model.arithmetic,
            lambda: (
                64 * sum(run.exact_bits for run in self.runs) * growth ** min(iterations - 1, 9)
            ),
            learner.lost_bits(iterations),
        ).rows(**form)[0]


def _one_row(
    row: Callable[[Arithmetic], list[Value]], exact: Arithmetic, bits: Callable[[], int], lost: int
) -> Computation:
    return Computation(lambda arithmetic, _: [row(arithmetic)], range(1), exact, bits, lost)


def _product_of_totals(arithmetic: Arithmetic, chains: Sequence[Chain]) -> Value:
    return sums.likelihood(arithmetic, arithmetic.lift(in_series(chains)))


def _in_form(parameters: Parameters, form: Form) -> Parameters:
    flat = parameters.flat()

    def row(arithmetic: Arithmetic) -> list[Value]:
        return flat if arithmetic is INTEGERS else list(arithmetic.clear(flat)[0])

    return parameters.filled(_one_row(row, INTEGERS, lambda: 0, 0).rows(**form)[0])


def _require_iterations(iterations: int) -> None:
    if iterations < 0:
        raise InputError(f"`iteration` is {iterations}; it cannot be negative", ("iteration",))
    limits.require(iterations, limits.ITERATIONS, "the number of iterations")


def _ends_in_rows(model: "HMM") -> bool:
    """Whether the transition rows come closer to 1 with their end weights than without."""
    if model.final is None:
        return False
    moves, ends = sum(map(sum, model.transition)), sum(model.final)
    if not model.arithmetic.ordered:
        gap: Any = moves + ends - len(model.states)
        return bool((gap if isinstance(gap, Fraction) else gap.cancel()) == 0)
    return bool(2 * moves + ends <= 2 * len(model.states) and all(end <= 1 for end in model.final))
