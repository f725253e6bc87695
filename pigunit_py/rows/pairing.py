"""Pairs as many items of two lists as can be paired.

Closeness is not transitive, so taking the first partner that fits can strand an item that had no other.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence


class _Remaining:
    """A set that starts with every number. Listing a range skips the struck-out ones quickly."""

    def __init__(self) -> None:
        self._skip_to: dict[int, int] = {}

    def strike(self, number: int) -> None:
        self._skip_to[number] = number + 1

    def within(self, window: range) -> Iterator[int]:
        number = self._first_from(window.start)
        while number < window.stop:
            yield number
            number = self._first_from(number + 1)

    def _first_from(self, number: int) -> int:
        passed = []
        while number in self._skip_to:
            passed.append(number)
            number = self._skip_to[number]
        for each in passed:
            self._skip_to[each] = number
        return number


class Pairing:
    """A maximum matching, as `left_of[right]`. `windows[left]` holds every right that may fit `left`.

    `likely` proposes pairs to start from, with no item in it twice.
    """

    def __init__(
        self, windows: Sequence[range], fits: Callable[[int, int], bool], likely: Iterable[tuple[int, int]]
    ) -> None:
        self._windows, self._fits, self._free = windows, fits, _Remaining()
        self.left_of = {right: left for left, right in likely if fits(left, right)}
        for right in self.left_of:
            self._free.strike(right)
        unpaired = sorted(set(range(len(windows))).difference(self.left_of.values()))
        self.stranded = [left for left in unpaired if not self._take_free(left)]

    def improve(self) -> bool:
        """Visits every right at most once. If that adds no pair, no larger matching exists."""
        unseen, before = _Remaining(), len(self.stranded)
        self.stranded = [left for left in self.stranded if not self._make_room(left, unseen)]
        return len(self.stranded) < before

    def _take_free(self, left: int) -> bool:
        for right in self._free.within(self._windows[left]):
            if self._fits(left, right):
                self._free.strike(right)
                self.left_of[right] = left
                return True
        return False

    def _make_room(self, start: int, unseen: _Remaining) -> bool:
        """Looks for a chain of exchanges that ends at a free right, and carries it out."""
        reached_by: dict[int, tuple[int, int]] = {}
        queue = [start]
        for left in queue:
            if self._take_free(left):
                taker = left
                while taker != start:
                    taker, right = reached_by[taker]
                    self.left_of[right] = taker
                return True
            for right in unseen.within(self._windows[left]):
                if self._fits(left, right):
                    unseen.strike(right)
                    reached_by[self.left_of[right]] = left, right
                    queue.append(self.left_of[right])
        return False
