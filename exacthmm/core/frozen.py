"""The base of models and trellises: immutable, and shown as pictures in a notebook."""

from importlib import import_module
from typing import NoReturn


def notebook_html(subject: object) -> str:
    """What Jupyter shows. The renderers sit above the core, so they are looked up only now."""
    return str(import_module("exacthmm.render.notebook").html(subject))


class Frozen:
    """Set attributes through `vars(self)`, as `functools.cached_property` does."""

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"{type(self).__name__} is immutable; make a new one")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"{type(self).__name__} is immutable; make a new one")

    def _repr_html_(self) -> str:
        return notebook_html(self)
