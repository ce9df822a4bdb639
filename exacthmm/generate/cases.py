"""A generated case: confirmed exactly, and ready to be written as an example file."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from exacthmm.core import HMM, Label, Problem, Run
from exacthmm.files import saving
from exacthmm.files.examples.writing import example_document, example_text
from exacthmm.generate.candidates.drafts import Draft
from exacthmm.generate.exposure import Examination
from exacthmm.generate.request import Request
from exacthmm.generate.topics import claim_of


@dataclass(frozen=True)
class Case:
    """A model and observations, with what they were found to show and their answers as claims."""

    problem: Problem
    title: str
    source: str
    phenomena: tuple[str, ...]
    exposes: tuple[str, ...]
    claims: tuple[dict[str, Any], ...]

    @property
    def model(self) -> HMM:
        return self.problem.hmm()

    @property
    def run(self) -> Run:
        """The trellis of the first, and usually only, sequence."""
        return self.problem.sequences()[0]

    @property
    def observations(self) -> tuple[Label, ...]:
        return self.run.observations

    def document(self) -> dict[str, Any]:
        """The data of its example file."""
        return example_document(self.problem, self.claims, title=self.title, source=self.source)

    def text(self, as_json: bool = False) -> str:
        """Its example file, in YAML or JSON."""
        return example_text(self.document(), as_json)

    def save(self, path: str | Path, force: bool = False) -> None:
        """Write its example file: JSON if the name ends in .json, and otherwise YAML."""
        saving.save(Path(path), self.text(Path(path).suffix.lower() == ".json"), force)


def confirmed(draft: Draft, request: Request, title: str, source: str) -> Case:
    """The case, once the engine has confirmed all that the search took it to show."""
    problem = draft.problem()
    run, examination = problem.sequences()[0], Examination(problem)
    witnesses = {m.id: examination.witnesses(m, request.telling_topics) for m in request.mistakes}
    missing = [phenomenon.name for phenomenon in request.phenomena if not phenomenon.holds(run)]
    if missing := missing + [name for name, topics in witnesses.items() if not topics]:
        raise AssertionError(f"the search returned a case without {missing}; this is a bug")
    topics = dict.fromkeys([*request.topics, *(t for found in witnesses.values() for t in found)])
    claims = (claim_of(examination.question(t), exact=not draft.shape.is_long) for t in topics)
    return Case(problem, title, source, tuple(request.wanted), tuple(witnesses), tuple(claims))


def recipe(request: Request, exposes: Sequence[str], count: int | None = None) -> str:
    """The command that makes the same case again."""
    words = ["exacthmm", "generate"]
    words += [word for name in request.wanted for word in ("--with", name)]
    words += [word for name in exposes for word in ("--exposes", name)]
    for option in ("states", "symbols", "length", "denominator", "topology", "show", "effort"):
        if (value := request.options.get(option)) is not None:
            listed = isinstance(value, list | tuple | range)
            words += [f"--{option}", ",".join(map(str, value)) if listed else str(value)]  # type: ignore[call-overload]
    words += ["--seed", str(request.seed)]
    words += [] if count is None else ["--count", str(count)]
    if "where" in request.options:
        return f"exacthmm.generate with a predicate, and {shlex.join(words[2:])}"
    return shlex.join(words)
