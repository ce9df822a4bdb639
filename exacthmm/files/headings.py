"""Recognises what the labels along a pasted table's edges stand for."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

from exacthmm.core.labels import Label, Labels
from exacthmm.errors import InputError
from exacthmm.files.grids import Cell, is_blank


class Margin(Enum):
    """A row or column that books add around the states."""

    START = r"start|begin|init(ial)?|<s>|bos|π|\\?pi|q_?\{?0\}?"
    END = r"end|stop|final|</s>|<e>|eos|q_?\{?f\}?|e"
    TOTAL = r"sum|total|Σ|∑"


Recognise = Callable[[str], Any]  # a heading -> a name, a Margin, or None


def margin_of(text: str) -> Margin | None:
    return next((m for m in Margin if re.fullmatch(m.value, text, re.IGNORECASE)), None)


def names_in(text: str, labels: Labels) -> list[Label]:
    """The names that stand as whole words in a heading such as `α_t(A)` or `state A`."""
    inside = re.search(r"[(\[]([^()\[\]]*)[)\]]", text)
    for part in ([inside[1]] if inside else []) + [text]:
        words = re.findall(r"[^\s,;:=|()\[\]{}$→>-]+", re.sub(r"_\{(\w+)\}", r"\1", part))
        words = [w if w in labels.texts else w.replace("_", "") for w in words]
        if found := [labels.names[labels.texts[word]] for word in words if word in labels.texts]:
            return found
    subscript = text.rpartition("_")[2].strip("{}")
    return [labels.names[labels.texts[subscript]]] if subscript in labels.texts else []


def name_recogniser(labels: Labels) -> Recognise:
    def recognise(text: str) -> Any:
        if not text:
            return None
        if (position := labels.find(text)) is not None:
            return labels.names[position]
        if margin := margin_of(text):
            return margin
        if re.match(r"(t|time|step|day)\b[ =]*\d", text, re.IGNORECASE):
            return None
        found = names_in(text, labels)
        return found[0] if len(found) == 1 else None

    return recognise


def pair_recogniser(labels: Labels) -> Recognise:
    """For headings such as `A->B`, `ξ(A, B)` or `AB`."""

    def recognise(text: str) -> Any:
        found = names_in(re.sub(r"\\(to|rightarrow)", " ", text), labels)
        if len(found) != 2 and len(text) == 2:
            found = names_in(" ".join(text), labels)
        return tuple(found) if len(found) == 2 else margin_of(text)

    return recognise


@dataclass(frozen=True)
class Timeline:
    """What a table's steps may be, and how the table may number them."""

    steps: range
    observed: Sequence[Label] = ()
    symbols: Labels | None = None
    has_step_zero: bool = False  # the model has a prior
    counts_from: int | None = None  # the label of the first observation, if the claim says

    def read(self, lanes: Sequence[Sequence[Cell]], titles: Sequence[str], count: int) -> list[Any]:
        """The step, or Margin, of each of `count` rows, from the lanes of labels beside them."""
        by_number = by_symbol = None
        for lane, title in zip(lanes, titles, strict=True):
            spelled = None if names_time(title) else self._spelled(lane)
            numbered = _numbers(lane)
            if spelled is not None and numbered is not None and len(lanes) == 1:
                self._require_agreement(lane, numbered, spelled)
            if spelled is not None and by_symbol is None:
                by_symbol = spelled
            elif numbered is not None and by_number is None:
                by_number = lane, numbered
        if by_number is not None:
            return self._from_numbers(*by_number, by_symbol)
        if by_symbol is not None:
            return by_symbol
        line = lanes[0][0].line if lanes else None
        for lane in lanes:
            if self.symbols and all(self.symbols.find(cell.text) is not None for cell in lane):
                raise InputError(
                    "the symbols that head this table are not the observations; correct them, "
                    "or number the steps",
                    line=line,
                )
        if count != len(self.steps):
            raise InputError(
                f"the table has {count} unnumbered steps where {len(self.steps)} are expected; "
                "number them",
                line=line,
            )
        return list(self.steps)

    def _spelled(self, lane: Sequence[Cell]) -> list[Any] | None:
        """The steps of a lane that spells out the observations, between any margins."""
        if self.symbols is None:
            return None
        recognise, steps, step = name_recogniser(self.symbols), [], self.steps.start
        for index, cell in enumerate(lane):
            name = recognise(cell.text)
            expected = self.observed[step - 1 : step]
            if expected and (name == expected[0] if expected[0] is not None else cell.text == "?"):
                steps.append(step)
                step += 1
            elif isinstance(name, Margin) or (is_blank(cell.text) and index in (0, len(lane) - 1)):
                steps.append(name or (Margin.END if index else Margin.START))  # type: ignore[arg-type]
            else:
                return None
        return steps if step > self.steps.start else None

    def _require_agreement(self, lane: Sequence[Cell], numbered: Any, spelled: Any) -> None:
        try:
            steps = self._from_numbers(lane, numbered, None)
        except InputError:
            return
        if steps != spelled:
            raise InputError(
                "these labels could be step numbers or the observed symbols; head them with `t`",
                line=lane[0].line,
            )

    def _from_numbers(self, lane: Sequence[Cell], labels: list[Any], spelled: Any) -> list[Any]:
        numbers = [label for label in labels if isinstance(label, int)]
        first = self._first_label(lane, labels, spelled)
        steps: list[Any] = []
        for cell, label in zip(lane, labels, strict=True):
            step = label if isinstance(label, Margin) else label + 1 - first
            if step == 0 and not self.has_step_zero:
                step = Margin.START
            elif step == self.steps.stop and set(self.steps) <= {n + 1 - first for n in numbers}:
                step = step if "end" not in cell.text.lower() else Margin.END
            if isinstance(step, int) and step and step not in self.steps:
                last = self.steps.stop - 2 + first
                raise InputError(f"there is no step {label}; the last is {last}", line=cell.line)
            if isinstance(step, int) and step in steps[-64:]:
                raise InputError(f"step {label} stands twice; renumber one", line=cell.line)
            steps.append(step)
        return steps

    def _first_label(self, lane: Sequence[Cell], labels: list[Any], spelled: Any) -> int:
        if self.counts_from is not None:
            return self.counts_from
        if 0 not in labels or self.steps.stop - 1 in labels:
            return 1
        if spelled is not None:
            return int(spelled[labels.index(0)] is Margin.START)
        if self.has_step_zero:
            raise unclear_step_zero(lane[0].line)
        return 0


def unclear_step_zero(line: int) -> InputError:
    return InputError(
        "step 0 could be the first observation or the start before it; add `counts_from: 0` for "
        "the former or `counts_from: 1` for the latter",
        line=line,
    )


def names_time(text: str) -> bool:
    return text.lower().strip("$: ") in ("t", "time", "step", "day", "position", "k", "n")


def _numbers(lane: Sequence[Cell]) -> list[Any] | None:
    """The first whole number in each label, as in `t=2` or `Day 2`; None unless all have one."""
    labels: list[Any] = []
    for cell in lane:
        text = cell.text.translate(str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789"))
        number = re.search(r"(?<![\d.,/-])[0-9]{1,9}(?:\.0+)?(?![.,/]?\d)", text)
        label = margin_of(text) or (int(number[0].partition(".")[0]) if number else None)
        if label is None:
            return None
        labels.append(label)
    return labels if any(isinstance(label, int) for label in labels) else None
