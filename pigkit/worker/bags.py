"""Runs aggregates and accumulators on bags that arrive in parts.

Each row of a batch is one part: `(rows, states, options, is_last)`. `rows` is a batch itself, or None for a
null bag, and `states` are pickles from the combiner. The result for a bag's last part is the function's.
"""

from __future__ import annotations

from pigkit.failures import PlainError
from pigkit.values import shown
from pigkit.worker.batch import rows_of, values_of
from pigkit.worker.calls import Calls

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from pigkit.function.binding import Binding
    from pigkit.schema import Field

_MOST_STATES = 32


class BagCalls(Calls):
    """One use of an aggregate or an accumulator. For the combiner, `is_partial`, the result is a state."""

    def __init__(
        self, binding: Binding, inputs: Sequence[Field] | None, field: Field, place: str, is_partial: bool
    ) -> None:
        super().__init__(binding, inputs, field, place)
        self.call = self._fold if self.declared.kind == "Aggregate" else self._accumulate
        self._binding, self._is_partial = binding, is_partial
        self._bag_fields = inputs[0].fields if inputs else ()
        self._instance: Any = None
        self._options: Any = None
        self._states: list[Any] = []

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

    def _new(self, options: Any) -> Any:
        """Options in the call are known only now. As in a DEFINE, a ValueError refuses them."""
        try:
            return self._binding.new(options)
        except ValueError as error:
            raise PlainError(str(error).removeprefix(f"{self.declared.name}: ")) from None

    def _accumulate(self, rows: Any, _: Any, options: Any, is_last: bool) -> Any:
        if rows is None:
            return None
        if self._instance is None:
            self._instance = self._new(options)
        instance = self._instance
        if arguments := self._arguments(rows):
            instance.accumulate(*arguments)
        if not is_last:
            return None
        self._instance = None
        return instance.final()

    def _fold(self, rows: Any, pickles: list[bytes], options: Any, is_last: bool) -> Any:
        if rows is None:
            return None
        if self._instance is None or options != self._options:
            self._instance, self._options = self._new(options), options
        stages, states = self._instance, self._states
        if arguments := self._arguments(rows):
            states.append(stages.initial(*arguments))
        states += map(self._binding.load, pickles)
        if len(states) > (1 if is_last else _MOST_STATES):
            states[:] = [stages.intermediate(states[:])]
        if not is_last:
            return None
        if not states:
            return None if self._is_partial else self.declared.empty
        return self._binding.dump(states.pop()) if self._is_partial else stages.final(states.pop())
