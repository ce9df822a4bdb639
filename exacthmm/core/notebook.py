"""Lets Jupyter show an object, without the core knowing about renderers."""

from collections.abc import Callable
from typing import ClassVar


class ShownInNotebooks:
    renderer: ClassVar[Callable[[object], str]]  # the package sets it when it is imported

    def _repr_html_(self) -> str:
        return ShownInNotebooks.renderer(self)
