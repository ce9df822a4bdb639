"""Whether a mistake from the catalogue changes an answer."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cache
from typing import Any

from exacthmm.core import Problem
from exacthmm.errors import ZeroEvidenceError
from exacthmm.generate.topics import Topic, question_about
from exacthmm.mistakes import NAN, Answer, Mistake, Question
from exacthmm.mistakes.mistake import Variant, attempt

_TOLERANCE = Fraction(1, 10**9)  # relative; any test in doubles would let less than this pass


class Examination:
    """One problem's right answers, against which wrong computations are tried."""

    def __init__(self, problem: Problem) -> None:
        self.question = cache(lambda topic: question_about(problem, topic))
        self._right = cache(lambda topic: _right_answer(self.question(topic)))

    def changes(self, variant: Variant, topic: Topic) -> bool | None:
        """Whether this way of making a mistake gives a wrong answer; None if it gives none."""
        question = self.question(topic)
        if (answer := attempt(variant, question)) is None:
            return None
        right = self._right(topic)
        return right is None or not _is_right(answer, right, question)

    def witnesses(self, mistake: Mistake, topics: Iterable[Topic]) -> list[Topic]:
        """Answers that between them catch every variant that applies; none if one gets away."""
        found = []
        for variant in mistake.variants:
            applies = False
            for topic in topics:
                if changed := self.changes(variant, topic):
                    found.append(topic)
                    break
                applies = applies or changed is not None
            else:
                if applies:
                    return []
        return list(dict.fromkeys(found))

    def outcomes(self, mistake: Mistake, topic: Topic) -> Iterator[bool]:
        """For each variant that applies to the topic, whether it changes the answer."""
        outcomes = (self.changes(variant, topic) for variant in mistake.variants)
        return (changed for changed in outcomes if changed is not None)


def _right_answer(question: Question) -> Answer | None:
    try:
        return question.answer(question.table())
    except ZeroEvidenceError:
        return None


def _is_right(answer: Answer, right: Answer, question: Question) -> bool:
    """Where there is a tie, any of the tied answers is right."""
    quantity = question.quantity
    if quantity.kind == "number":
        return _agree(answer.table, right.table, answer, right)
    if quantity.axes:
        return bool(answer.table == right.table)
    given = list(answer.table) if quantity.kind == "paths" else answer.table
    return quantity.accepts(question.problem, question.query, given, right.table)


def _agree(given: Any, due: Any, answer: Answer, right: Answer) -> bool:
    if isinstance(due, list | tuple):
        pairs = zip(given, due, strict=False)
        return len(given) == len(due) and all(_agree(*pair, answer, right) for pair in pairs)
    if isinstance(given, str) and given == NAN:
        return False
    if (answer.scale, answer.factor) != (right.scale, right.factor):
        given, due = answer.reported(given), right.reported(due)
        if given is None or due is None:
            return given is due and answer.factor > 0
    return bool(abs(given - due) <= _TOLERANCE * abs(due))
