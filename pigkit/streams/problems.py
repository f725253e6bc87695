"""Bad records and warnings: which of them fail the job, and the counts of the others."""

from __future__ import annotations

from pigkit.streams.errors import BadRecord, authors_line, cause_of
from pigkit.type_names import Any

SKIPPED = "bad records skipped"
EXAMPLES_KEPT = 10
MAX_KINDS = 16  # each is a counter, and Hadoop fails a job that has more than 120
DEFAULT_MAX_BAD_PERCENT = 50
# Up to this many bad records do not show that the loader is wrong: one stray file may outnumber a small
# input's good records.
FEW_BAD_RECORDS = 100


class Problems:
    """What went wrong in one task. `max_bad_percent` is None where the script leaves it at its default."""

    def __init__(self, skips_bad_records: bool, max_bad_percent: float | None) -> None:
        self.good_records = 0
        self._skips_bad_records = skips_bad_records
        self._max_bad_percent = max_bad_percent
        self._bad_records = 0
        self._first_bad = ""
        self._kinds: set[str] = set()
        self._counts: dict[str, int] = {}
        self._examples: list[str] = []
        self._examples_left = EXAMPLES_KEPT

    def bad(self, place: str, cause: str | Exception) -> None:
        """Fails, or under `bad_records=skip` counts a warning."""
        detail = f"{place}: {cause if isinstance(cause, str) else cause_of(cause)}"
        if not self._bad_records:
            self._first_bad = detail if isinstance(cause, str) else detail + authors_line(cause)
        if not self._skips_bad_records:
            raise BadRecord(self._first_bad)
        self._bad_records += 1
        self.warn(SKIPPED, detail)

    def warn(self, kind: str, detail: str) -> None:
        if kind != SKIPPED and kind not in self._kinds:
            kind = kind if len(self._kinds) < MAX_KINDS else "other warnings"
            self._kinds.add(kind)
        self._counts[kind] = self._counts.get(kind, 0) + 1
        if self._examples_left:
            self._examples_left -= 1
            self._examples.append(f"{kind}: {detail}")

    def check_ceiling(self, may_be_tiny_part: bool) -> None:
        """Fails, once all is read, if so much was skipped that the loader or its options must be wrong.

        org.pigkit.streams.Splits gives a task enough input to judge by. Hadoop Streaming may not.
        """
        bad, total = self._bad_records, self._bad_records + self.good_records
        ceiling = self._max_bad_percent
        is_excused = may_be_tiny_part or (ceiling is None and self.good_records > 0)
        if is_excused and bad <= FEW_BAD_RECORDS:
            return
        ceiling = DEFAULT_MAX_BAD_PERCENT if ceiling is None else ceiling
        if bad * 100 > ceiling * total:
            raise BadRecord(
                f"{bad} of {total} records are bad, and bad_records=skip allows {ceiling:g}%"
                f" ('max_bad_percent=100' allows any number). The first is {self._first_bad}"
            )

    def take_warnings(self) -> tuple[dict[str, int], list[str]]:
        """The count of each kind of warning since the last call, and the first few in full."""
        taken = self._counts, self._examples
        self._counts, self._examples = {}, []
        return taken

    def snapshot(self) -> tuple[Any, ...]:
        return dict(self._counts), list(self._examples), self._examples_left, self._bad_records

    def restore(self, snapshot: tuple[Any, ...]) -> None:
        self._counts, self._examples, self._examples_left, self._bad_records = snapshot
