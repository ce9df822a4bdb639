"""What an implementation may declare about itself. None of these choices is a fault."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from exacthmm.core import Scale
from exacthmm.errors import InputError, one_of, quoted

# The values of each declaration, the default first.
CHOICES: dict[str, tuple[Any, ...]] = {
    "log_base": ("e", 2, 10),
    "first_state": (0, 1),
    "first_transition": (False, True),
    "orientation": ("rows", "columns"),
    "time_axis": ("first", "last"),
    "keeps_initial": (False, True),
    "time_varying": (True, False),
    "dtype": ("float64", "float32"),
}
DECLARATIONS = (*CHOICES, "log_zero")
_SCALES: dict[Any, Scale] = {"e": "ln", 2: "log2", 10: "log10"}


@dataclass(frozen=True)
class Conventions:
    """The declarations, each with its default."""

    dtype: str = "float64"
    log_base: Any = "e"
    log_zero: float = -1e299  # a logarithm at or below this stands for minus infinity
    first_state: int = 0
    first_transition: bool = False  # one transition comes before the first emission
    orientation: str = "rows"  # of a transition matrix: with "columns", a column is "from"
    time_axis: str = "first"  # of a table
    keeps_initial: bool = False  # Baum-Welch leaves the start vector alone
    time_varying: bool = True  # the trellis functions take another matrix at each step
    dtypes: Mapping[str, str] = field(default_factory=dict, hash=False)  # exceptions, by operation

    @classmethod
    def declared(cls, given: Mapping[str, Any]) -> "Conventions":
        """From declarations by lower-case name. Raises InputError for one that is unusable."""
        values = dict(given)
        dtypes = values.pop("dtype") if isinstance(values.get("dtype"), Mapping) else {}
        return cls(
            **{name: _checked(name, value) for name, value in values.items()},
            dtypes={operation: _checked("dtype", dtype) for operation, dtype in dtypes.items()},
        )

    @property
    def scale(self) -> Scale:
        return _SCALES[self.log_base]

    @property
    def nats(self) -> float:
        """The size of one unit of its logarithms."""
        return 1.0 if self.log_base == "e" else math.log(self.log_base)

    def of(self, operation: str) -> "Conventions":
        """As they hold for one operation."""
        if not self.dtypes:
            return self
        return replace(self, dtype=self.dtypes.get(operation, self.dtype), dtypes={})

    def alternatives(self) -> Iterator[tuple[str, Any]]:
        """Each way to change one declaration: its name and its new value."""
        for name, choices in CHOICES.items():
            for value in choices:
                if value != getattr(self, name):
                    yield name, value


def _checked(name: str, value: Any) -> Any:
    one_of(DECLARATIONS, "convention", name)
    if name == "log_zero":
        if type(value) not in (int, float) or not -(10**308) <= value < 0:
            raise InputError("`log_zero` must be a finite negative number, such as -1e30")
        return float(value)
    choices = CHOICES[name]
    if name == "log_base" and value == math.e:
        return "e"
    if value not in choices:
        allowed = " or ".join(map(repr, choices))
        raise InputError(f"`{name}` is declared as {quoted(value)}; use {allowed}")
    return choices[choices.index(value)]
