"""Multiple choice, whose wrong answers are what the catalogue's mistakes give."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from operator import itemgetter
from random import Random
from typing import Any, NamedTuple

from exacthmm.core import Query, Rounding, compare, exact_text, is_zero, path_text
from exacthmm.core.numbers.printed import is_number, parse_number
from exacthmm.core.numbers.rounding import UNROUNDED
from exacthmm.errors import InputError
from exacthmm.files.examples.writing import decimal_text
from exacthmm.mistakes import CATALOGUE, NAN, Answer, Mistake, Question
from exacthmm.render.notation import Notation


class Option(NamedTuple):
    text: str
    mistake: Mistake | None = None  # None for the right answer


def choices(question: Question, notation: Notation, count: int, random: Random) -> list[Option]:
    """The right answer among up to `count - 1` wrong ones, all with different texts, shuffled.

    `question.query` names one cell. Mistakes of method come before slips of the pen, and values
    that are possible before those that a student could rule out at a glance.
    """
    problem, quantity = question.problem, question.quantity
    if problem.is_symbolic:
        raise InputError("multiple choice needs numbers; substitute them for the symbols")
    right = quantity.value(problem, question.query, **question.form)
    text = _path_text(question, right) if quantity.kind == "path" else notation.result(right).text
    ranked: dict[str, tuple[int, Option]] = {}
    # Where several mistakes give one answer, the catalogue's earliest is named.
    for rank, choice in sorted(_wrong_answers(question, notation), key=itemgetter(0)):
        if quantity.kind == "number":
            choice = choice._replace(text=_written_like(text, choice.text))
        if choice.text != text and not _is_near_miss(choice.text, text, question, notation):
            ranked.setdefault(choice.text, (rank, choice))
    wrong = sorted(random.sample(list(ranked.values()), len(ranked)), key=itemgetter(0))
    firsts = list({choice.mistake: choice for _, choice in reversed(wrong)}.values())
    wrong.sort(key=lambda each: each[1] not in firsts)  # a mistake's second form comes last
    offered = [Option(text), *(choice for _, choice in wrong[: count - 1])]
    return random.sample(offered, len(offered))


def _written_like(right: str, wrong: str) -> str:
    """A fraction among decimals, or a decimal among fractions, would give itself away."""
    if ("/" in right) == ("/" in wrong) or not all(map(is_number, (right, wrong))):
        return wrong
    model, value = parse_number(right), parse_number(wrong).value
    if value is None:
        return wrong
    if "/" in right:
        return exact_text(value)
    return decimal_text(Rounding(digits=max(model.digits, 3))(value).normalize(UNROUNDED))


def _path_text(question: Question, path: Any) -> str:
    """With one separator for all the options, whichever states they pass through."""
    return path_text(path, [name for labels in set(question.run.labels) for name in labels.names])


def _is_near_miss(wrong: str, right: str, question: Question, notation: Notation) -> bool:
    """A student who rounds along the way may fairly be one off in the last digit."""
    if question.quantity.kind != "number" or not notation.rounds or "inf" in wrong + right:
        return False
    last_place = Decimal((0, (1,), int(Decimal(right).as_tuple().exponent)))
    is_exact_zero = right == "0" and notation.places is None
    return (
        not is_exact_zero
        and UNROUNDED.subtract(Decimal(wrong), Decimal(right)).copy_abs() <= last_place
    )


def _wrong_answers(question: Question, notation: Notation) -> Iterator[tuple[int, Option]]:
    """Each with a rank, lower for a more tempting answer."""
    cell = question.query
    of_its_table = replace(question, query=cell.row)
    for mistake in CATALOGUE.values():
        for answer in mistake.answers(of_its_table) if mistake.on_paper else ():
            if (value := _picked(question, answer, cell)) is None:
                continue
            if question.quantity.kind == "path":
                if _is_wrong_path(question, value):
                    yield 0, Option(_path_text(question, value), mistake)
                continue
            is_absurd = answer.scale != question.scale or is_zero(value)
            is_absurd |= question.quantity.is_posterior and _passes_one(value, answer)
            rank = 2 * is_absurd + mistake.is_slip
            if (text := _number_text(value, answer, notation)) is not None:
                yield rank, Option(text, mistake)


def _picked(question: Question, answer: Answer, cell: Query) -> Any:
    try:
        value = question.quantity.pick(answer.table, question.problem, cell)
    except IndexError:  # a wrong table may have another shape
        return None
    return None if isinstance(value, str) and value == NAN else value


def _is_wrong_path(question: Question, path: Any) -> bool:
    """Where paths tie, a mistake may well arrive at another right one."""
    run = question.run
    try:
        named = run.named(run.positions(path))
    except InputError:
        return False  # not a path of this trellis, so nobody would choose it
    return not question.quantity.accepts(question.problem, question.query, named, None)


def _number_text(value: Any, answer: Answer, notation: Notation) -> str | None:
    written = notation.on(answer.scale).result(value).text
    if answer.factor == 1:
        return written
    if is_zero(value) or re.search(r"e-?[0-9]{7}", written):  # too small for a fraction
        return None
    # A slip of the pen is made in the number as written.
    return notation.on("linear").result(Fraction(written) * answer.factor).text


def _passes_one(value: Any, answer: Answer) -> bool:
    return answer.scale == "linear" and compare(value, 1 / answer.factor) > 0
