"""What one LOAD asks of a loader: its options, its columns, and those that come from folders."""

from __future__ import annotations

from pigkit.schema import Field, from_fields, parse_schema, schema_text, to_fields
from pigkit.streams.choices import one_of
from pigkit.streams.definitions import Definition
from pigkit.streams.errors import StreamError
from pigkit.streams.folders import column_names, folder_values
from pigkit.type_names import Any, Iterable, Mapping, Sequence

HOW_TO_DECLARE = "add AS (name:type, ...) to the LOAD, or give the option 'schema=name:type, ...'"
_COMMON_OPTIONS = " (and any loader takes bad_records, max_bad_percent and partitions)"


class LoadPlan:
    """A loader with its options. `declared` is the AS clause.

    `fields` are the columns that the loader may be asked for. Where `schema_is_inferred`, there are none
    until `reading.infer_schema` sets them.
    """

    def __init__(self, loader: Definition, given: Mapping[str, Any], declared: str | None = None) -> None:
        self.loader, self.traits, options = loader, loader.traits, dict(given)
        self.skips_bad_records, self.max_bad_percent = _take_skipping(options)
        if self.traits.schema is None:
            declared = options.pop("schema", declared)
        partitions = options.pop("partitions", None)
        self._given_partitions = None if partitions is None else parse_columns(partitions)
        self.partitions: dict[str, str] = {}  # for each column that folders supply, their name for it
        self.spellings: dict[str, str] = {}  # for each inferred column, the first file's name for it
        self.filter: Sequence[Any] = ()  # the FILTER that gets the rows, as predicates.py takes it
        self.options = loader.bind(options, _COMMON_OPTIONS)
        self.splits = bool(self._for_options(self.traits.split))
        schema = self._for_options(self.traits.schema)
        if not (schema or declared or self.traits.infer_schema):
            schema = _hinted_schema(loader)
        self.schema_is_inferred = not (schema or declared)
        if self.schema_is_inferred and not self.traits.infer_schema:
            raise StreamError(f"this loader reads the columns that you declare: {HOW_TO_DECLARE}")
        self.uses_as_clause = bool(declared) and not schema and "schema" not in given
        self.fields = parse_columns(schema or declared or "")

    def _for_options(self, trait: Any) -> Any:
        return trait(self.options) if callable(trait) else trait

    def add_partitions(self, types: Mapping[str, str], as_clause: str | None) -> list[Field]:
        """Sets `partitions`, from the type for each name in the folders. Gives the columns to add."""
        own = {str(field.name) for field in self.fields}
        if not self.uses_as_clause and as_clause and len(parse_schema(as_clause)) == len(own):
            return []  # the AS clause leaves no room for them
        if self._given_partitions is None:
            found = dict(zip(map(Field, column_names(types, own), types.values()), types))
        else:
            names = _matched(self._given_partitions, types)
            found = {field: names.get(str(field.name), str(field.name)) for field in self._given_partitions}
        # An AS clause declares the partitions too. Otherwise the loader's own column counts.
        found = {field: name for field, name in found.items() if (field.name in own) == self.uses_as_clause}
        self.partitions = {str(field.name): name for field, name in found.items()}
        return [] if self.uses_as_clause else list(found)

    def defaults(self, path: str) -> dict[str, str | None]:
        """The text of the folder named as each column; None for a partition column that has no folder."""
        found: dict[str, str | None] = dict.fromkeys(self.partitions)
        if folders := folder_values(path):
            allowed = self.fields if self._given_partitions is None else self._given_partitions
            found.update((column, folders[name]) for column, name in _matched(allowed, folders).items())
        return found


def _hinted_schema(loader: Definition) -> str | None:
    """The columns, if the loader's hint says that it yields records, such as dataclasses."""
    from pigkit.function.hints import result_of  # slow to import

    rows = result_of(loader.function, "rows")
    if not rows or rows.type != "bag" or not all(rows.names):
        return None
    return schema_text(to_fields(from_fields(rows.fields)))  # which makes a bytearray of what has no type


def _matched(fields: Iterable[Field], folder_names: Iterable[str]) -> dict[str, str]:
    """The folders' name for each column that they supply. It is matched as a file's header would be."""
    from pigkit.values.names import positions  # slow to import, and few loaders ask

    names = list(folder_names)
    found = positions([str(field.name) for field in fields], names, keeps_case=True)
    inner = {column: names[places[-1]] for column, places in found.items() if places}
    return {column: name for column, name in inner.items() if name == column or name not in found}


def _take_skipping(options: dict[str, Any]) -> tuple[bool, float | None]:
    """Removes the options on bad records. Gives whether those are skipped, and up to what percentage."""
    bad_records, percent = options.pop("bad_records", "fail"), options.pop("max_bad_percent", None)
    one_of("bad_records", bad_records, "fail", "skip")
    if percent is None:
        return bad_records == "skip", None
    if bad_records == "fail":
        raise StreamError("max_bad_percent needs the option 'bad_records=skip'")
    try:
        if 0 <= float(percent) <= 100:
            return True, float(percent)
    except ValueError:
        pass
    raise StreamError(f"max_bad_percent is a number from 0 to 100, not '{percent}'")


def parse_columns(schema: str) -> tuple[Field, ...]:
    try:
        fields = parse_schema(schema)
    except ValueError as error:
        raise StreamError(str(error)) from None
    names = {field.name for field in fields}
    if None in names or len(names) < len(fields):
        raise StreamError(f"each column needs a name of its own in '{schema}'")
    return fields
