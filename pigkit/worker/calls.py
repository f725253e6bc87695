"""Calls a function for each row of a batch, or once for all of them, and packs the results."""

from __future__ import annotations

from itertools import islice, repeat, starmap
from marshal import dumps
from time import perf_counter

from pigkit.failures import Crash, PlainError
from pigkit.function.binding import Binding, Refusal
from pigkit.schema import Field
from pigkit.type_names import Any, Callable, Iterator, Sequence
from pigkit.values import Misfit, shown
from pigkit.values.batch_results import results_of
from pigkit.values.coercion import Converter
from pigkit.values.policies import RESULT, Policy
from pigkit.worker.batch import rows_of, values_of
from pigkit.worker.channel import MARSHAL_VERSION
from pigkit.worker.wire import WireConverter

# Results go back in frames of about this size, and Python holds no more than this many at once.
_FRAME_BYTES, _FRAME_ROWS = 1 << 20, 1024
_MAY_CHANGE = ("tuple", "bag", "map", "bytearray", "any")


class _Copying(Policy):
    copies = True


class Calls:
    """One use of a function. `place` names it in errors."""

    def __init__(self, binding: Binding, inputs: Sequence[Field] | None, field: Field, place: str) -> None:
        self.declared, self.inputs, self.place = binding.declared, inputs or (), place
        self.call: Callable[..., Any] = self.declared.target
        if binding.options:
            from functools import partial

            self.call = partial(self.call, **binding.options)
        self._wire = WireConverter(field, RESULT, self.declared.name, self.declared.raw)
        self._field = field
        self._may_change = field.type in _MAY_CHANGE
        self._copy = Converter(field, _Copying(), self.declared.name, raw=self.declared.raw).convert
        self._frame_rows = 16  # until the size of a result is known
        self.seconds = 0.0  # the function's own time, which no batching would save
        self._done = 0  # how many rows of the batch have their results

    def answer(self, batch: Any) -> Iterator[bytes]:
        """The frames that hold a result for each row."""
        self._done = 0
        try:
            if self.declared.takes_batches:
                yield from self._frames(self._wire.column(self._call_once(batch)), batch[0])
            else:
                yield from self._call_for_each(batch)
        except (Exception, SystemExit) as error:
            row = self._done + (getattr(error, "row", None) or 0 if isinstance(error, Misfit) else 0)
            raise self._failure(error, self.arguments_of(rows_of(batch)[row : row + 1])) from error

    def arguments_of(self, rows: list[tuple[Any, ...]]) -> str:
        """What the failing call was given. `rows` holds its row, or nothing if no one row is to blame."""
        return "".join(f"The arguments were ({', '.join(map(shown, row))})" for row in rows)

    def columns(self, batch: Any) -> list[Any]:
        """The arguments for each row's call."""
        return self.declared.arranged(list(map(values_of, batch[1])), self.inputs)  # type: ignore[no-any-return]

    def _call_for_each(self, batch: Any) -> Iterator[bytes]:
        count, columns = batch[0], self.columns(batch)
        results = map(self.call, *columns) if columns else starmap(self.call, repeat((), count))
        results = map(self._snapshot, results) if self._may_change else results
        while self._done < count:
            some: list[Any] = []
            wanted = min(self._frame_rows, count - self._done)
            try:
                start = perf_counter()
                some.extend(islice(results, wanted))
                self.seconds += perf_counter() - start
                if len(some) < wanted:  # to `map`, that exception is the end of the rows
                    raise RuntimeError("the function raised StopIteration")
            except BaseException:
                self._done += len(some)
                raise
            yield from self._frames(self._wire.column(some), wanted)

    def _snapshot(self, result: Any) -> Any:
        """A snapshot of the result, since a function may return the same list each time with other contents.

        Hashable items cannot change, so a shallow copy will do. That is much quicker than converting now.
        """
        kind = result.__class__
        try:
            if kind is tuple:
                hash(result)
                return result
            if kind is list or kind is dict:
                hash(tuple(result.values() if kind is dict else result))
                return result.copy()
        except TypeError:
            pass
        return self._copy(result)

    def _frames(self, column: Any, count: int) -> Iterator[bytes]:
        frame = dumps((count, [column]), MARSHAL_VERSION)
        self._frame_rows = max(1, min(_FRAME_ROWS, count * _FRAME_BYTES // len(frame)))
        if len(frame) <= 2 * _FRAME_BYTES or count == 1:
            self._done += count
            yield frame
            return
        values, step = values_of(column), self._frame_rows
        for part in (values[start : start + step] for start in range(0, count, step)):
            yield from self._frames(part, len(part))

    def _call_once(self, batch: Any) -> list[Any]:
        count, columns = batch
        try:
            results = self._on_columns(columns)
        except Exception as error:
            self._done = self._failing_row(list(map(values_of, columns)), type(error), count)
            raise
        self._done = count  # no one row is to blame for the shape of the results
        found = results_of(results, self._field, count)
        self._done = 0
        return found

    def _on_columns(self, columns: Sequence[Any]) -> Any:
        arguments = self.declared.arguments()
        arrays = arguments.arrays(len(columns)) if arguments else repeat(False)
        return self.call(*self.declared.arranged(list(map(values_of, columns, arrays)), self.inputs))

    def _failing_row(self, columns: list[list[Any]], kind: type[Exception], count: int) -> int:
        """Finds the failing row of a batch by bisection. Gives `count` if no row fails by itself."""

        def fails(start: int, end: int) -> bool:
            try:
                self._on_columns([column[start:end] for column in columns])
            except Exception as error:
                return type(error) is kind
            return False

        start, end = 0, count
        while end - start > 1:
            middle = (start + end) // 2
            start, end = (start, middle) if fails(start, middle) else (middle, end)
        return start if fails(start, end) else count

    def _failure(self, error: BaseException, arguments: str) -> Exception:
        if isinstance(error, (PlainError, Refusal)):
            return PlainError(f"{self.place}: {getattr(error, 'refusal', error)}")
        if isinstance(error, Misfit):
            return PlainError(
                f"{self.place}: {str(error).removeprefix(self.declared.name + ': ')}\n{arguments}"
            )
        crash = Crash(self.place)
        crash.detail = arguments
        return crash
