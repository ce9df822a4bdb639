"""A small set of cases that between them expose the whole catalogue."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from exacthmm.core.progress import tracked
from exacthmm.generate.cases import Case, confirmed, recipe
from exacthmm.generate.chance import Chance
from exacthmm.generate.drafts import Draft
from exacthmm.generate.errors import NotFoundError, UnmetError
from exacthmm.generate.exposure import Examination
from exacthmm.generate.request import Request
from exacthmm.generate.search import find
from exacthmm.mistakes import CATALOGUE, Mistake

_CANDIDATES = 6  # cases to choose each plain one from


class Cover(NamedTuple):
    """`unexposed` has the ids of the mistakes that none of the cases exposes."""

    cases: list[Case]
    unexposed: list[str]


def cover(request: Request) -> Cover:
    """Greedily: the plain case that exposes the most, then one for each mistake still hidden."""
    seed, source = request.options.get("seed", 0), recipe(request, ["all"])
    hidden, cases = list(CATALOGUE.values()), list[Case]()

    def add(draft: Draft, suited: Request, exposed: Sequence[Mistake]) -> None:
        title = f"Case {len(cases) + 1}, exposing " + ", ".join(mistake.id for mistake in exposed)
        cases.append(confirmed(draft, replace(suited, mistakes=tuple(exposed)), title, source))
        hidden[:] = [mistake for mistake in hidden if mistake not in exposed]

    tries = 1 if request.shape.is_long else _CANDIDATES
    drafts = [find(request, Chance(seed, "plain", attempt)) for attempt in range(tries)]
    draft, exposed = max(
        ((draft, _exposed(draft, request, hidden)) for draft in drafts), key=lambda p: len(p[1])
    )
    if exposed:
        add(draft, request, exposed)
    for mistake in tracked(hidden[:], len(hidden), "exposing mistakes"):
        if mistake not in hidden or (suited := request.suited_to(mistake)) is None:
            continue
        if found := _with_company(suited, mistake, hidden, Chance(seed, mistake.id)):
            add(found, suited, _exposed(found, suited, hidden))
    if not cases:
        raise NotFoundError("no case that was tried exposes any mistake; ask for other answers")
    return Cover(cases, [mistake.id for mistake in hidden])


def _with_company(
    suited: Request, mistake: Mistake, hidden: Sequence[Mistake], chance: Chance
) -> Draft | None:
    """A case for one mistake, if possible together with others that need no more than it does."""
    company = [other for other in hidden if other is mistake or suited.can_expose(other)]
    for mistakes in dict.fromkeys([tuple(company), (mistake,)]):
        try:
            return find(replace(suited, mistakes=mistakes), chance)
        except UnmetError:
            continue
    return None


def _exposed(draft: Draft, request: Request, mistakes: Sequence[Mistake]) -> list[Mistake]:
    examination, topics = Examination(draft.problem()), request.telling_topics
    return [mistake for mistake in mistakes if examination.witnesses(mistake, topics)]
