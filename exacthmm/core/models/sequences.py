"""Independent sequences under one model."""

from collections.abc import Sequence
from functools import partial
from typing import TypeVar, Unpack

from exacthmm.core.engine import sums
from exacthmm.core.engine.arithmetic import Arithmetic, Value
from exacthmm.core.engine.bounds import GivesBounds
from exacthmm.core.engine.chain import Chain, in_series
from exacthmm.core.engine.computation import Computation, Form
from exacthmm.core.models.runner import in_hardware, is_dear
from exacthmm.core.models.trellis import Trellis

Kind = TypeVar("Kind", bound=Trellis)


class Sequences(tuple[Kind, ...], GivesBounds):
    """One trellis a sequence."""

    def likelihood(self, **form: Unpack[Form]) -> Value:
        """The product of the sequences' likelihoods."""
        chains = [run.chain for run in self]
        one = Computation.of_row(
            lambda arithmetic: [joint_likelihood(arithmetic, chains)],
            self[0].arithmetic,
            lambda: sum(run.exact_bits for run in self),
            sum(map(len, self)).bit_length() + 2,
        )
        one.in_hardware = partial(in_hardware, sums.likelihood, chains)
        one.is_dear = partial(is_dear, self)
        return one.rows(**form)[0][0]


def joint_likelihood(arithmetic: Arithmetic, chains: Sequence[Chain]) -> Value:
    return sums.likelihood(arithmetic, arithmetic.lift(in_series(chains)))
