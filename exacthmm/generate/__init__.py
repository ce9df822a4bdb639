"""Textbook cases on demand: small models that show a phenomenon or expose a mistake."""

from collections.abc import Hashable
from typing import Unpack

from exacthmm import limits
from exacthmm.core import tracked
from exacthmm.errors import InputError, counted
from exacthmm.generate.cases import Case, confirmed, recipe
from exacthmm.generate.cover import Cover, cover
from exacthmm.generate.errors import ImpossibleError, NotFoundError, UnmetError
from exacthmm.generate.phenomena import PHENOMENA
from exacthmm.generate.random_choices import RandomChoices
from exacthmm.generate.request import Options, Request, Words, words
from exacthmm.generate.search import find
from exacthmm.mistakes import mistake_named

__all__ = [
    "PHENOMENA",
    "Case",
    "Cover",
    "ImpossibleError",
    "NotFoundError",
    "Options",
    "UnmetError",
    "generate",
    "generate_cover",
    "generate_variants",
]


def generate(phenomena: Words = (), *, exposes: Words = (), **options: Unpack[Options]) -> Case:
    """A case that shows every phenomenon, exposes every mistake and satisfies `where`.

    `where` is given the candidate's trellis, whose likelihood is positive unless `zero-evidence` is
    asked for. Raises ImpossibleError, NotFoundError or InputError.
    """
    request = _request(phenomena, exposes, options)
    draft = find(request, RandomChoices(request.seed, 1))
    shape, exposed = request.shape, [mistake.id for mistake in request.mistakes]
    title = f"{counted(len(shape.states), 'state')}, {counted(shape.length, 'observation')}"
    return confirmed(draft, request, title, recipe(request, exposed))


def generate_variants(
    count: int, phenomena: Words = (), *, exposes: Words = (), **options: Unpack[Options]
) -> list[Case]:
    """Cases as from `generate`, no two of which differ only by renaming states and symbols.

    Asking for more leaves the earlier ones as they were.
    """
    limits.require_whole(count, 1, limits.GENERATED_CASES, "the count")
    request = _request(phenomena, exposes, options)
    source = recipe(request, [mistake.id for mistake in request.mistakes], count)
    cases: list[Case] = []
    taken: set[Hashable] = set()
    for number in tracked(range(1, count + 1), count, "generating variants"):
        try:
            draft = find(request, RandomChoices(request.seed, number), taken)
        except NotFoundError:
            if not cases:
                raise
            raise NotFoundError(
                f"only {len(cases)} of {count} different variants turned up; ask for fewer, or "
                "try more effort, a larger denominator, or more states or steps"
            ) from None
        taken.add(draft.fingerprint())
        cases.append(confirmed(draft, request, f"Variant {number}", source))
    return cases


def generate_cover(phenomena: Words = (), **options: Unpack[Options]) -> Cover:
    """A few cases as from `generate` that between them expose every mistake that they can."""
    return cover(Request.of(phenomena, **options))


def _request(phenomena: Words, exposes: Words, options: Options) -> Request:
    if "all" in (names := words(exposes)):
        raise InputError("exposing `all` takes several cases; call `generate_cover`")
    return Request.of(phenomena, **options).exposing([*map(mistake_named, names)])
