"""Finds the columns and rows that depend on a value that differs from run to run, such as RANDOM's."""

from collections.abc import Iterable

from pigunit_py.plan import expressions as ex
from pigunit_py.plan import operators as op
from pigunit_py.plan.lineage import Lineage, Place, Role, rows_of

# Pig calls these deterministic.
_UNMARKED = ("org.apache.pig.builtin.CurrentTime", "org.apache.pig.builtin.UniqueID")


class Chance:
    def __init__(self, results: Iterable[op.Operator]) -> None:
        results = list(results)
        harmless = {it for each in op.upstream(results) if _keeps_all(each) for it in each.walk()}
        self._lineage = Lineage(lambda call: _is_random(call) and call not in harmless)
        places = [place for each in results for place in (Place(each), rows_of(each))]
        # Whether such a value chooses, matches or sorts rows. COUNT only asks whether it is null.
        self.deciding = any(role.chooses and role != Role.COUNT for role in self._roles(places))

    def varies(self, operator: op.Operator, column: int) -> bool:
        return any(not role.chooses for role in self._roles([Place(operator, (column,))]))

    def _roles(self, places: Iterable[Place]) -> list[Role]:
        return [role for place, role in self._lineage.all_origins(places) if isinstance(place.thing, ex.Call)]


def _is_random(call: ex.Call) -> bool:
    return not call.is_deterministic or call.function in _UNMARKED


def _keeps_all(operator: op.Operator) -> bool:
    """Whether it is a SAMPLE of 1.0."""
    is_sample = operator.node and operator.node.kind == "SAMPLE"
    return bool(is_sample) and any(getattr(each, "value", None) == 1 for each in operator.walk())
