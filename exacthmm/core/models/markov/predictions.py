"""The next states and symbols: at each step, and past the last observation."""

import operator
from collections.abc import Sequence
from functools import partial
from typing import Any, Unpack

from exacthmm.core.engine import sums
from exacthmm.core.engine.arithmetic import Arithmetic
from exacthmm.core.engine.chain import Chain, Vector
from exacthmm.core.engine.computation import Form
from exacthmm.core.inputs.labels import Label, require_steps
from exacthmm.core.inputs.observations import Observed
from exacthmm.core.inputs.weights import Row
from exacthmm.core.models.model import CompiledTrellis
from exacthmm.core.models.runner import TableFormula, Values
from exacthmm.core.models.signatures import by_state
from exacthmm.core.models.trellis import Trellis
from exacthmm.core.pooled import Pooled
from exacthmm.errors import InputError


class Predicting(CompiledTrellis[Observed]):
    """The trellis of an HMM, which knows how its chain would go on."""

    model: Any
    transitions: Sequence[tuple[Row, ...]] | None = None  # one a step, if they vary

    @by_state
    def predicted(self, t: int | None = None, state: Label = None, **form: Unpack[Form]) -> Values:
        """P(zt | y1..t-1) and, past the last observation, P(zt | y)."""
        trellis, formula = self._looking_ahead(t)
        return trellis.table(formula, t, state, **form)

    def predicted_symbol(
        self, t: int | None = None, symbol: Label = None, **form: Unpack[Form]
    ) -> Values:
        """P(yt | y1..t-1) for every symbol; also past the last observation."""
        if self.model.densities:
            raise InputError("a model with densities has no symbols to predict; use `predicted`")
        trellis, states = self._looking_ahead(t)
        columns = [Vector(column) for column in zip(*self.model.emission, strict=True)]

        def symbols(arithmetic: Arithmetic, chain: Chain, steps: range) -> sums.Rows:
            weights = [arithmetic.divided(arithmetic.lift_vector(v)).values for v in columns]
            rows = states(arithmetic, chain, steps)
            return ([sum(map(operator.mul, row, column)) for column in weights] for row in rows)

        return trellis.table_over(self.model.symbol_labels, symbols, t, symbol, **form)

    def _continued(self, t: int) -> Chain:
        """The chain, with nothing observed from its last step up to step `t`."""
        if self.transitions is not None:
            raise InputError(f"`transitions` ends at step {len(self)}; ask for no later", ("t",))
        require_steps(t, ("t",))
        onward = self.model.trellis(Pooled.repeated(None, 2)).chain
        return self.chain._replace(
            matrices=self.chain.matrices.before(onward.matrices[-1], t - len(self)),
            evidence=self.chain.evidence.before(onward.evidence[-1], t - len(self)),
        )

    def _looking_ahead(self, t: int | None) -> tuple[Trellis, TableFormula]:
        """A trellis that reaches step `t`, and how to predict its states there."""
        if t is None or t <= len(self):
            return self, sums.predicted
        longer = self._continued(t)
        labels = (self.model.state_labels,) * t
        formula = partial(sums.predicted_after, self.chain.length)
        return self.of_chain(labels, longer, self.arithmetic), formula
