"""Lays out `--help`. Typer's own layout shows Python types, and breaks words to fit its columns."""

import shutil
import textwrap
from collections.abc import Iterator
from typing import Any

from typer.core import TyperCommand, TyperGroup

_INDENT, _WIDEST = 26, 100


class Command(TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = (param for param in self.params if param.param_type_name == "argument")
        return ["[OPTIONS]", *(_term(p) if p.required else f"[{_term(p)}]" for p in arguments)]

    def format_help(self, ctx: Any, formatter: Any) -> None:
        formatter.write("\n".join(_page(self, ctx, [])))


class Group(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        commands = [
            (name, (each.help or "").split("\n")[0]) for name, each in self.commands.items()
        ]
        formatter.write("\n".join(_page(self, ctx, commands)))


def _page(command: Any, ctx: Any, commands: list[tuple[str, str]]) -> Iterator[str]:
    yield f"Usage: {ctx.command_path} {' '.join(command.collect_usage_pieces(ctx))}"
    for paragraph in command.help.split("\n\n"):
        yield from ("", *_wrapped(paragraph))
    sections = {"Commands": commands, "Arguments": [], "Options": []}
    for param in command.get_params(ctx):
        title = getattr(param, "rich_help_panel", None) or f"{param.param_type_name.title()}s"
        sections.setdefault(title, []).append((_term(param), _description(param)))
    for title, entries in sections.items():
        yield from ("", f"{title}:") if entries else ()
        for term, description in entries:
            if len(term) > _INDENT - 4:
                yield f"  {term}"
                term = ""
            yield from _wrapped(description, f"  {term}".ljust(_INDENT))


def _term(param: Any) -> str:
    value = param.metavar or param.name.upper()
    if param.param_type_name == "argument":
        return value + "..." * (param.nargs != 1)  # type: ignore[no-any-return]
    names = ", ".join([*sorted(param.opts, key=len), *param.secondary_opts])
    return names if param.is_flag else f"{names} {value}"


def _description(param: Any) -> str:
    default = param.show_default if isinstance(param.show_default, str) else param.default
    is_shown = default is not None and not isinstance(default, bool)
    return f"{param.help} Default: {default}." if is_shown else str(param.help)


def _wrapped(text: str, start: str = "") -> list[str]:
    return textwrap.wrap(
        " ".join(text.split()),
        min(shutil.get_terminal_size().columns, _WIDEST),
        initial_indent=start,
        subsequent_indent=" " * len(start),
        break_long_words=False,
        break_on_hyphens=False,
    )
