"""What one LOAD asks of a loader: its options, its columns, and those that come from folders."""

from __future__ import annotations

from pigkit.schema import Field, parse_schema
from pigkit.streams.errors import StreamError
from pigkit.streams.folders import discover_columns, folder_values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any

    from pigkit.streams.definitions import LoaderDefinition

HOW_TO_DECLARE = "add AS (name:type, ...) to the LOAD, or give the option 'schema=name:type, ...'"
_COMMON_OPTIONS = " (and any loader takes bad_records, max_bad_percent and partitions)"


class LoadPlan:
    """A loader with its options. `declared` is the AS clause.

    `fields` are the columns that the loader may be asked for. Where `schema_is_inferred`, there are none
    until `reading.infer_schema` sets them.
    """

    def __init__(
        self,
        loader: LoaderDefinition,
        given: Mapping[str, Any],
        declared: str | None = None,
        partition_names: Iterable[str] = (),
    ) -> None:
        options = dict(given)
        bad_records = options.pop("bad_records", "fail")
        if bad_records not in ("fail", "skip"):
            raise StreamError(f"bad_records is 'fail' or 'skip', not '{bad_records}'")
        self.skips_bad_records = bad_records == "skip"
        self.max_bad_percent = _percent(options.pop("max_bad_percent", None))
        if self.max_bad_percent is not None and not self.skips_bad_records:
            raise StreamError("max_bad_percent needs the option 'bad_records=skip'")
        if loader.schema is None:
            declared = options.pop("schema", declared)
        partitions = options.pop("partitions", None)
        self._given_partitions = None if partitions is None else parse_columns(partitions)
        self.partition_names = frozenset(partition_names)
        self.loader = loader
        self.options = loader.bind(options, _COMMON_OPTIONS)
        self.splits = bool(loader.split(self.options) if callable(loader.split) else loader.split)

        schema = loader.schema(self.options) if callable(loader.schema) else loader.schema
        self.schema_is_inferred = not (schema or declared)
        if self.schema_is_inferred and not loader.infer_schema:
            raise StreamError(f"this loader reads the columns that you declare: {HOW_TO_DECLARE}")
        self.uses_as_clause = bool(declared) and not schema and "schema" not in given
        self.fields = parse_columns(schema or declared or "")

    def start(self, source: object) -> Iterable[Any]:
        return self.loader.function(source, **self.options)

    def infer_schema(self, source: object) -> str | None:
        assert self.loader.infer_schema
        return self.loader.infer_schema(source, **self.options)

    def partition_columns(self, folders: Iterable[str], as_clause: str | None) -> list[Field]:
        """The columns that these folders supply: declared ones, or else new ones after the loader's own."""
        found = discover_columns(folders) if self._given_partitions is None else self._given_partitions
        own = {field.name: field for field in self.fields}
        if self.uses_as_clause:
            return [own[field.name] for field in found if field.name in own]
        if as_clause and len(parse_schema(as_clause)) == len(own):
            return []  # the AS clause leaves no room for them
        return [field for field in found if field.name not in own]

    def defaults(self, path: str) -> dict[str, str | None]:
        """The text of the folder named as each column; None for a partition column that has no folder."""
        from pigkit.values.names import folded  # slow to import, and few loaders ask

        found: dict[str, str | None] = dict.fromkeys(self.partition_names)
        columns = [str(field.name) for field in self.fields]
        given = self._given_partitions
        allowed = columns if given is None else [field.name for field in given]
        for name, value in folder_values(path).items():
            alike = [name] if name in columns else [each for each in columns if folded(each) == folded(name)]
            found.update((each, value) for each in alike if each in allowed)
        return found


def _percent(given: Any) -> float | None:
    if given is None:
        return None
    try:
        if 0 <= float(given) <= 100:
            return float(given)
    except ValueError:
        pass
    raise StreamError(f"max_bad_percent is a number from 0 to 100, not '{given}'")


def parse_columns(schema: str) -> tuple[Field, ...]:
    try:
        fields = parse_schema(schema)
    except ValueError as error:
        raise StreamError(str(error)) from None
    names = {field.name for field in fields}
    if None in names or len(names) < len(fields):
        raise StreamError(f"each column needs a name of its own in '{schema}'")
    return fields
