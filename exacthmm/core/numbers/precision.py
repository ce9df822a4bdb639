"""FLINT's working precision. It belongs to the whole process, so threads take turns at it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

from flint import ctx

_turn = RLock()


@contextmanager
def working_precision(bits: int) -> Iterator[None]:
    """All arithmetic on balls happens inside this."""
    with _turn, ctx.workprec(bits):
        yield


def current_precision() -> int:
    return ctx.prec


def _after_fork() -> None:
    """A child has no other thread to hand the turn back."""
    global _turn
    _turn = RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
