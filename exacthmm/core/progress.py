"""Lets a front end watch long loops, without the core knowing about terminals."""

from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import Any, TypeVar

Item = TypeVar("Item")
Watcher = Callable[[Iterable[Any], int, str], Iterable[Any]]

watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def tracked(items: Iterable[Item], total: int, activity: str) -> Iterable[Item]:
    """The same items, reported to the watcher if there is one."""
    watch = watcher.get()
    return items if watch is None else watch(items, total, activity)
