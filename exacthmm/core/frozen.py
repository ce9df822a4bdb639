"""A base for objects that cannot be changed once made."""

from typing import NoReturn


class Frozen:
    """Set attributes through `vars(self)`, as `functools.cached_property` does."""

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"{type(self).__name__} is immutable; make a new one")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"{type(self).__name__} is immutable; make a new one")
