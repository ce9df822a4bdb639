"""What every command shares: consoles, errors, progress and JSON."""

import io
import json
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from exacthmm.core import progress
from exacthmm.errors import ExactHMMError, InputError
from exacthmm.files.saving import require_absent, save

if TYPE_CHECKING:
    from rich.console import Console

HOLDS, WRONG, UNUSABLE, INTERRUPTED, PIPE_CLOSED = 0, 1, 2, 130, 141
_QUIET_SECONDS = 0.5  # shorter work shows no progress


def console(stderr: bool = False) -> "Console":
    """Colour only on a terminal, and never under NO_COLOR. Users' text is not read as markup."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2))


@contextmanager
def output_to(out: Path | None, force: bool) -> Iterator[None]:
    """Save what is printed as `out`, if that is given and nothing goes wrong."""
    if out is None:
        yield
        return
    require_absent([out], force)
    with redirect_stdout(io.StringIO()) as printed:
        yield
    save(out, printed.getvalue(), force)


def complain(message: object) -> None:
    print(f"error: {message}", file=sys.stderr)


def reporting_errors(command: Callable[..., int]) -> Callable[..., None]:
    """Run a command that returns its exit status, turning our errors into one message each."""

    @wraps(command)
    def run(**options: Any) -> None:
        try:
            with _showing_progress():
                status = command(**options)
            sys.stdout.flush()
        except ExactHMMError as error:
            complain(error)
            status = UNUSABLE if isinstance(error, InputError) else WRONG
        except KeyboardInterrupt:
            status = INTERRUPTED
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or exiting fails too
            status = PIPE_CLOSED
        except OSError as error:
            complain(f"{error.filename}: {error.strerror}" if error.filename else error)
            status = UNUSABLE
        raise typer.Exit(status)

    return run


@contextmanager
def _showing_progress() -> Iterator[None]:
    token = progress.watcher.set(_watch if sys.stderr.isatty() else None)
    try:
        yield
    finally:
        progress.watcher.reset(token)


def _watch(items: Iterable[Any], total: int, activity: str) -> Iterator[Any]:
    """Show a bar for a loop that has run for a while, unless another loop already has one."""
    remaining, deadline = iter(items), time.monotonic() + _QUIET_SECONDS
    for done, item in enumerate(remaining, start=1):
        yield item
        if time.monotonic() > deadline and not _bars:
            yield from _with_bar(remaining, done, total, activity)


_bars: list[object] = []


def _with_bar(items: Iterator[Any], done: int, total: int, activity: str) -> Iterator[Any]:
    from rich.progress import Progress

    with Progress(console=console(stderr=True), transient=True, redirect_stdout=False) as bar:
        _bars.append(bar)
        try:
            yield from bar.track(items, total, completed=done, description=activity)
        finally:
            _bars.clear()
