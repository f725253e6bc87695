"""Runs aggregates and accumulators on bags that arrive in parts.

Each row of a batch is one part: `(rows, states, options, is_first, is_last)`. `rows` is a batch itself, or
None for a null bag, and `states` are pickles from the combiner. The result for a bag's last part is the
function's. A bag may have no last part: behind `?:`, Pig feeds bags whose result it never asks for.
"""

from __future__ import annotations

from pigkit.failures import PlainError
from pigkit.function.binding import Binding
from pigkit.schema import Field
from pigkit.type_names import Any, Sequence
from pigkit.values import shown
from pigkit.worker.batch import rows_of, values_of
from pigkit.worker.calls import Calls


class BagCalls(Calls):
    """One use of an aggregate or an accumulator. For the combiner, `is_partial`, the result is a state."""

    def __init__(
        self, binding: Binding, inputs: Sequence[Field] | None, field: Field, place: str, is_partial: bool
    ) -> None:
        super().__init__(binding, inputs, field, place)
        self.call = self._take_part
        self._binding, self._is_partial = binding, is_partial
        self._bag_fields = inputs[0].fields if inputs else ()
        self._accumulator: Any = None

    def columns(self, batch: Any) -> list[Any]:
        return list(map(values_of, batch[1]))

    def arguments_of(self, rows: list[tuple[Any, ...]]) -> str:
        part = rows and rows[0][0]
        return f"The bag's latest rows were {shown(rows_of(part))}" if part and part[0] else ""

    def _arguments(self, rows: Any) -> list[Any]:
        """What `initial` or `accumulate` takes; nothing if no row counts."""
        count, columns = rows
        has_no_nulls = all(type(column) is not list and column[:1] != ("stand-ins",) for column in columns)
        if count and columns and has_no_nulls and not self.declared.rows:
            self.declared.check_width(len(columns))
            return self.declared.arranged(list(map(values_of, columns)), self._bag_fields)  # type: ignore[no-any-return]
        return self.declared.batch(rows_of(rows), self._bag_fields)  # type: ignore[no-any-return]

    def _take_part(self, rows: Any, pickles: list[bytes], options: Any, is_first: bool, is_last: bool) -> Any:
        if rows is None:
            return None
        if is_first:
            try:
                self._accumulator = self._binding.start_bag(options)
            except ValueError as error:  # as in a DEFINE, that refuses the options
                raise PlainError(str(error).removeprefix(f"{self.declared.name}: ")) from None
        accumulator = self._accumulator
        if arguments := self._arguments(rows):
            accumulator.accumulate(*arguments)
        for state in pickles:
            accumulator.add_pickle(state)
        if not is_last:
            return None
        self._accumulator = None
        return accumulator.pickle() if self._is_partial else accumulator.final()
