"""Mistakes with several sequences, and in learning from them."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

from exacthmm.core.arithmetic import INTEGERS
from exacthmm.core.learning import Counts, Parameters
from exacthmm.mistakes.model import Answer, Mistake, Question, Variant


def _with_data(question: Question, sequences: list[Any]) -> Answer:
    runs = question.problem.hmm().observe_all(sequences).runs
    return question.answer(question.table(problem=replace(question.problem, runs=runs)))


def _joined(question: Question) -> Answer | None:
    runs = question.problem.sequences()
    if len(runs) < 2 or question.query.sequence is not None:
        return None
    if not question.learns and question.quantity.name != "likelihood":
        return None
    return _with_data(question, [[symbol for run in runs for symbol in run.observations]])


def _padded_with(position: int) -> Variant:
    def variant(question: Question) -> Answer | None:
        runs = question.problem.sequences()
        longest, padding = max(map(len, runs)), question.problem.hmm().symbols[position]
        if all(len(run) == longest for run in runs):
            return None
        padded = [[*run.observations, *[padding] * (longest - len(run))] for run in runs]
        return _with_data(question, padded)

    return variant


def _part(question: Question) -> str | None:
    """Which part of the model a question about Baum-Welch asks for."""
    method, _, part = question.quantity.name.partition("_")
    return part if method == "reestimated" else None


def _start_kept(question: Question) -> Answer | None:
    if _part(question) is None:
        return None
    training = question.problem.training
    training = replace(training, update=sorted(training.updated - {"initial"}))
    return question.answer(question.table(problem=replace(question.problem, training=training)))


def _one_step_each(question: Question) -> list[tuple[Any, Counts]] | None:
    """For each sequence alone, its learner and the counts of one exact step."""
    problem = question.problem
    if _part(question) is None or question.query.iteration not in (None, 1):
        return None
    if len(problem.runs) < 2 or problem.hmm().arithmetic is not INTEGERS:
        return None
    whole = problem.sequences().learner(problem.training)
    learners = [replace(whole, sequences=[symbols]) for symbols in whole.sequences]
    return [(learner, learner.expected_counts(INTEGERS, learner.start)) for learner in learners]


def _joint_counts(question: Question) -> Answer | None:
    """Each sequence's counts are not divided by its likelihood."""
    if (each := _one_step_each(question)) is None:
        return None
    learner = each[0][0]
    likelihoods = [run.likelihood() for run in question.problem.runs]
    scaled = [
        [Fraction(int(use), int(counts.denominator)) * likelihood for use in counts.uses.flat()]
        for (_, counts), likelihood in zip(each, likelihoods, strict=True)
    ]
    uses, denominator = INTEGERS.clear([sum(column) for column in zip(*scaled, strict=True)])
    new = learner.maximize(INTEGERS, learner.start, Counts(learner.start.filled(uses), denominator))
    return question.answer(getattr(new, _part(question) or ""))


def _averaged(question: Question) -> Answer | None:
    """Each sequence gives its own model, and the models are averaged."""
    if (each := _one_step_each(question)) is None:
        return None
    models = [learner.maximize(INTEGERS, learner.start, counts).flat() for learner, counts in each]
    mean: Parameters = each[0][0].start.filled(
        sum(column) / len(models) for column in zip(*models, strict=True)
    )
    return question.answer(getattr(mean, _part(question) or ""))


MISTAKES = (
    Mistake("sequences-joined", "independent sequences are joined into one", (_joined,)),
    Mistake(
        "padding-counted",
        "the padding of shorter sequences is counted as observations",
        (_padded_with(0), _padded_with(-1)),
        on_paper=False,
    ),
    Mistake("initial-not-reestimated", "the start vector is not re-estimated", (_start_kept,)),
    Mistake(
        "sequences-unweighted",
        "the sequences' counts are pooled with the wrong weights",
        (_joint_counts, _averaged),
    ),
)
