"""Long sequences that store each distinct item once, and may make it only when it is read."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

Key = Any  # any hashable
Item = TypeVar("Item")
Other = TypeVar("Other")


@dataclass(eq=False, slots=True)
class Pooled(Generic[Item]):
    """A sequence that stores each distinct item once, under a key, and the order of the keys."""

    distinct: Mapping[Key, Item]
    order: Sequence[Key]

    @classmethod
    def of(cls, items: Iterable[Item]) -> "Pooled[Item]":
        """Pool items that are equal, which for vectors and matrices means identical."""
        listed = list(items)
        keys = {item: key for key, item in enumerate(dict.fromkeys(listed))}
        return cls(dict(enumerate(keys)), list(map(keys.__getitem__, listed)))

    @classmethod
    def repeated(cls, item: Item, count: int) -> "Pooled[Item]":
        return cls({0: item}, bytes(count))

    def __len__(self) -> int:
        return len(self.order)

    def __iter__(self) -> Iterator[Item]:
        return map(self.distinct.__getitem__, self.order)

    def __getitem__(self, index: int) -> Item:
        return self.distinct[self.order[index]]

    def at(self, indices: Iterable[int]) -> Iterator[Item]:
        return map(self.distinct.__getitem__, map(self.order.__getitem__, indices))

    def part(self, start: int, stop: int | None = None) -> "Pooled[Item]":
        return Pooled(self.distinct, self.order[start:stop])

    @property
    def source(self) -> Any:
        """What all the items are made from, if that is done on demand."""
        return getattr(getattr(self.distinct, "make", None), "source", None)

    def after(self, first: Item) -> "Pooled[Item]":
        """With one more item in front."""
        key = object()
        return Pooled({key: first, **self.distinct}, (key, *self.order))

    def before(self, last: Item, count: int) -> "Pooled[Item]":
        """With so many of one item behind."""
        key = next((key for key, item in self.distinct.items() if item is last), object())
        return Pooled({**self.distinct, key: last}, (*self.order, *[key] * count))

    def reversed(self) -> "Pooled[Item]":
        return Pooled(self.distinct, self.order[::-1])

    def map(self, convert: Callable[[Item], Other]) -> "Pooled[Other]":
        return Pooled({key: convert(item) for key, item in self.distinct.items()}, self.order)

    def counted(self) -> list[tuple[Item, int]]:
        """Each item that occurs, and how often."""
        if len(self.distinct) == 1:
            return [(self[0], len(self))] if self.order else []
        return [(self.distinct[key], count) for key, count in Counter(self.order).items()]


@dataclass(eq=False)
class OnDemand(Mapping[Key, Item]):
    """`make` of each of the `sources`. A fast route may go to those, and have no item made."""

    sources: Mapping[Key, Any]
    make: Callable[[Any], Item]
    _made: dict[Key, Item] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.sources)

    def __iter__(self) -> Iterator[Key]:
        return iter(self.sources)

    def __getitem__(self, key: Key) -> Item:
        if key not in self._made:
            return self._made.setdefault(key, self.make(self.sources[key]))
        return self._made[key]
