"""Pairs as many items of two lists as can be paired.

Closeness is not transitive, so taking the first partner that fits can strand an item that had no other.
"""

from collections import deque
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


def pair_up(
    windows: Sequence[range],
    right_count: int,
    fits: Callable[[int, int], bool],
    likely: Iterable[tuple[int, int]] = (),
) -> dict[int, int]:
    """A maximum matching, from right to left. `windows[left]` holds every right that may fit `left`.

    `likely` proposes pairs to start from, with no item in it twice.
    """
    left_of = {right: left for left, right in likely if fits(left, right)}
    free = _Remaining()
    for right in left_of:
        free.strike(right)

    def free_partner(left: int) -> int | None:
        return next((right for right in free.within(windows[left]) if fits(left, right)), None)

    def make_room(start: int, unseen: _Remaining) -> bool:
        """Looks for a chain of exchanges that ends at a free right, and carries it out."""
        reached_by: dict[int, tuple[int, int]] = {}
        queue = deque([start])
        while queue:
            left = queue.popleft()
            if (right := free_partner(left)) is not None:
                free.strike(right)
                left_of[right] = left
                while left != start:
                    left, right = reached_by[left]
                    left_of[right] = left
                return True
            for right in unseen.within(windows[left]):
                if fits(left, right):
                    unseen.strike(right)
                    reached_by[left_of[right]] = left, right
                    queue.append(left_of[right])
        return False

    paired = set(left_of.values())
    waiting = []
    for left in range(len(windows)):
        if left in paired:
            continue
        if (partner := free_partner(left)) is None:
            waiting.append(left)
        else:
            free.strike(partner)
            left_of[partner] = left

    # Each round visits every right at most once. If a round adds no pair, no larger matching exists.
    while waiting and len(left_of) < right_count:
        unseen = _Remaining()
        stranded = [left for left in waiting if not make_room(left, unseen)]
        if len(stranded) == len(waiting):
            break
        waiting = stranded
    return left_of
