"""Random choices that are the same on every version of Python."""

from collections.abc import Sequence
from random import Random
from typing import TypeVar

Item = TypeVar("Item")


class RandomChoices:
    """Built on `Random.random` alone, the one method whose sequence Python promises to keep."""

    def __init__(self, *seed: int | str) -> None:
        self._random = Random("/".join(map(str, seed))).random

    def below(self, bound: int) -> int:
        return int(self._random() * 2**53) * bound >> 53

    def one_in(self, count: int) -> bool:
        return not self.below(count)

    def pick(self, items: Sequence[Item]) -> Item:
        return items[self.below(len(items))]

    def shuffled(self, items: Sequence[Item]) -> list[Item]:
        remaining = list(items)
        return [remaining.pop(self.below(len(remaining))) for _ in items]

    def split(self, total: int, parts: int) -> list[int]:
        """Positive whole numbers that sum to `total`, each such list equally likely."""
        cuts = {0, total}
        for top in range(total - parts + 1, total):  # Floyd's sampling without replacement
            cut = 1 + self.below(top)
            cuts.add(top if cut in cuts else cut)
        ordered = sorted(cuts)
        return [ordered[i + 1] - ordered[i] for i in range(parts)]
