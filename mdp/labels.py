"""The names of states or actions, over their numbers."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from numbers import Integral

import numpy as np

from posets.text import listing


class Labels:
    def __init__(self, names: Iterable[Hashable] | None, size: int, noun: str) -> None:
        self.noun = noun
        self.names: Sequence[Hashable] = range(size) if names is None else tuple(names)
        if len(self.names) != size:
            raise ValueError(f"there are {size:,} {noun}s, but {len(self.names):,} names for them")
        if names is not None and len(self._numbers) < size:
            twice = next(name for number, name in enumerate(self.names) if self._numbers[name] != number)
            raise ValueError(f"two {noun}s are named {twice!r}")

    def __len__(self) -> int:
        return len(self.names)

    def __contains__(self, name: object) -> bool:
        if isinstance(self.names, range):
            return isinstance(name, Integral) and int(name) in self.names
        return isinstance(name, Hashable) and name in self._numbers

    def is_one(self, given: object) -> bool:
        """Whether this stands for a single name rather than for a collection."""
        return given in self or isinstance(given, str) or not np.iterable(given)

    def number(self, name: Hashable) -> int:
        if name not in self:
            raise ValueError(f"there is no {self.noun} {name!r}; the {self.noun}s are {listing(self.names)}")
        return int(name) if isinstance(self.names, range) else self._numbers[name]  # type: ignore[call-overload]

    def numbers(self, names: Iterable[Hashable]) -> np.ndarray:
        return np.fromiter(map(self.number, names), np.int64)

    def pick(self, numbers: np.ndarray) -> list[Hashable]:
        return [self.names[number] for number in numbers.tolist()]

    def say(self, number: int | np.integer) -> str:
        return f"{self.noun} {self.names[int(number)]!r}"

    @cached_property
    def _numbers(self) -> dict[Hashable, int]:
        return {name: number for number, name in enumerate(self.names)}
