"""A worked example, as read from a file."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from exacthmm.core import HMM, Problem, Query, Scale, Trellis
from exacthmm.files.examples.claims import Claim


@dataclass(frozen=True)
class Example:
    """A problem and the claims made about it. `scale` is that of its parameters.

    A Rosalind file asks a question of its own: `asks` names those quantities, and `query` qualifies
    them.
    """

    file: str
    problem: Problem
    claims: Sequence[Claim] = ()
    title: str | None = None
    source: str | None = None
    scale: Scale = "linear"
    parameters: Sequence[str] = ()  # the names of its symbolic parameters
    asks: tuple[str, ...] = ()
    query: Query = field(default_factory=Query)

    @property
    def model(self) -> HMM | None:
        return self.problem.model

    @property
    def trellis(self) -> Trellis:
        return self.problem.run()

    @property
    def notes(self) -> list[str]:
        """How the file was read, where a reader might have expected otherwise."""
        rows = list(self.model.notes if self.model else ())
        if len(rows) > 3:
            rows = [f"{rows[0]}, as are {len(rows) - 1} more such rows"]
        logarithms = f"the parameters are logarithms ({self.scale}), taken literally"
        return rows if self.scale == "linear" else [logarithms, *rows]
