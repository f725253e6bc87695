"""Makes calls whose results Pig may never ask for, such as those of rows past a LIMIT.

What a call counts, and its failure, go to Java as a note on its row: `(counts, messages, failure, row)`.
`row` counts from the next result that is sent. A note takes effect only if Pig asks for that result.
"""

from __future__ import annotations

from itertools import chain
from marshal import dumps

from pigkit.failures import explain
from pigkit.function.binding import Binding
from pigkit.report import Tally
from pigkit.schema import Field
from pigkit.type_names import Any, Iterator, Sequence
from pigkit.worker.batch import part_of
from pigkit.worker.calls import Calls
from pigkit.worker.channel import MARSHAL_VERSION, NOTES, VALUE

_NO_RESULT = dumps((1, [[None]]), MARSHAL_VERSION)


class TentativeCalls(Calls):
    """The calls of `certain`, with no effect but their notes."""

    def __init__(
        self, certain: Calls, binding: Binding, inputs: Sequence[Field] | None, field: Field, place: str
    ) -> None:
        super().__init__(binding, inputs, field, place)
        self._certain = certain
        self._tally = Tally.current or Tally()
        self._notes: list[tuple[Any, ...]] = []
        self._row = 0
        if not self.declared.takes_batches:
            self.call, self._may_change = self._call_and_note, False

    def columns(self, batch: Any) -> list[Any]:
        """Converts all arguments first, so that a batch fails as a whole only before its first call."""
        return list(map(list, self._certain.columns(batch)))

    def _call_and_note(self, *arguments: Any) -> Any:
        result = failure = None
        try:
            result = self._copy(self._certain.call(*arguments))
        except (Exception, SystemExit) as error:
            failure = self._failure(error, self._certain.arguments_of([arguments]))
            failure.__cause__ = error
        if failure or self._tally.counts or self._tally.messages:
            self._note(failure)
        self._row += 1
        return result

    def _note(self, failure: Exception | None) -> None:
        reason = failure and explain(failure).encode("utf-8", "backslashreplace").decode()
        self._notes.append((*self._tally.take(), reason, self._row))

    def frames(self, batch: Any) -> Iterator[tuple[int, bytes]]:
        """Each frame's kind and bytes. A batch that fails or counts as a whole is halved to find the rows."""
        count, failure, results = batch[0], None, self.answer(batch)
        try:
            results = chain([next(results)], results)
        except Exception as error:
            failure, results = error, iter([_NO_RESULT])
        if failure or self._tally.counts or self._tally.messages:
            if count > 1:
                self._tally.take()
                yield from self.frames(part_of(batch, 0, count // 2))
                yield from self.frames(part_of(batch, count // 2, count))
                return
            self._note(failure)
        for frame in results:
            if self._notes:
                yield NOTES, dumps(self._notes, MARSHAL_VERSION)
            self._notes, self._row = [], 0
            yield VALUE, frame
