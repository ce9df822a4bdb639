"""A small set of cases that between them expose the whole catalogue."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from exacthmm.core import tracked
from exacthmm.generate.candidates.drafts import Draft
from exacthmm.generate.cases import Case, confirmed, recipe
from exacthmm.generate.errors import NotFoundError, UnmetError
from exacthmm.generate.exposure import Examination
from exacthmm.generate.random_choices import RandomChoices
from exacthmm.generate.request import Request
from exacthmm.generate.search import BUDGET, find
from exacthmm.generate.topics import HEADLINES, Topic
from exacthmm.mistakes import CATALOGUE, Mistake

_CANDIDATES = 16  # to choose the plain cases from
_PLAIN_CASES = 2

Feat = tuple[str, Topic | None]  # a mistake's id, and the headline that it changes, if one


class Cover(NamedTuple):
    """`unexposed` has the ids of the mistakes that none of the cases exposes."""

    cases: list[Case]
    unexposed: list[str]


def cover(request: Request) -> Cover:
    """Plain cases that expose the most, then special ones for the mistakes that are left."""
    source, cases = recipe(request, ["all"]), list[Case]()
    hidden = dict(CATALOGUE)

    def add(draft: Draft, suited: Request, exposed: Sequence[Mistake]) -> None:
        title = f"Case {len(cases) + 1}, exposing " + ", ".join(mistake.id for mistake in exposed)
        cases.append(confirmed(draft, replace(suited, mistakes=tuple(exposed)), title, source))
        for mistake in exposed:
            hidden.pop(mistake.id, None)

    for draft, exposed in _plain_cases(request):
        add(draft, request, exposed)
    needs = {name: request.suited_to(mistake) for name, mistake in hidden.items()}
    feasible = [CATALOGUE[name] for name, suited in needs.items() if suited]
    for mistake in tracked(feasible, len(feasible), "exposing mistakes"):
        if mistake.id not in hidden or (alone := needs[mistake.id]) is None:
            continue
        others = [other for other in feasible if other.id in hidden and other is not mistake]
        alone = replace(alone, mistakes=(mistake,))
        for suited in (_with_company(alone, others), alone):
            try:
                draft = find(suited, RandomChoices(request.seed, mistake.id), budget=BUDGET // 8)
            except UnmetError:
                continue
            add(draft, suited, _exposed(Examination(draft.problem()), suited, [mistake, *others]))
            break
    if not cases:
        raise NotFoundError("no case that was tried exposes any mistake; show other quantities")
    return Cover(cases, list(hidden))


def _plain_cases(request: Request) -> Iterator[tuple[Draft, list[Mistake]]]:
    """Prefers mistakes that change the likelihood or best path, all that many programs give."""
    attempts = range(1 if request.shape.is_long else _CANDIDATES)
    drafts = (find(request, RandomChoices(request.seed, "plain", attempt)) for attempt in attempts)
    feats = {draft: _feats(draft, request) for draft in drafts}
    for _ in range(_PLAIN_CASES):
        draft, new = max(feats.items(), key=lambda item: len(item[1]))
        if names := {name for name, _ in new}:
            yield draft, [mistake for mistake in CATALOGUE.values() if mistake.id in names]
        feats = {other: done - new for other, done in feats.items()}


def _feats(draft: Draft, request: Request) -> set[Feat]:
    examination, feats = Examination(draft.problem()), set[Feat]()
    headlines = [topic for topic in HEADLINES if topic in request.topics]
    for mistake in _exposed(examination, request, list(CATALOGUE.values())):
        feats.add((mistake.id, None))
        feats.update((mistake.id, t) for t in headlines if examination.witnesses(mistake, [t]))
    return feats


def _with_company(request: Request, others: Sequence[Mistake]) -> Request:
    """The request with each further mistake that leaves the case no more than one oddity."""
    for other in others:
        wider = request.suited_to(other, up_to_oddities=1)
        if wider and (wider is request or all(map(wider.can_expose, request.mistakes))):
            request = replace(wider, mistakes=(*request.mistakes, other))
    return request


def _exposed(
    examination: Examination, request: Request, mistakes: Sequence[Mistake]
) -> list[Mistake]:
    topics = request.telling_topics
    return [mistake for mistake in mistakes if examination.witnesses(mistake, topics)]
