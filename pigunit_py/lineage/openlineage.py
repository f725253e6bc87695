"""A script as OpenLineage's JobEvent, which describes a job without a run of it."""

import importlib.metadata
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any

from pigkit.schema import Field
from pigunit_py.lineage.summary import Columns, File, Summary, location
from pigunit_py.plan import operators as op
from pigunit_py.plan.lineage import Role
from pigunit_py.rows.fixture_columns import column_names
from pigunit_py.script.locations import load_paths, without_file_scheme

Json = dict[str, Any]

_SPEC = "https://openlineage.io/spec"
_PRODUCER = f"pkg:pypi/pigkit@{importlib.metadata.version('pigkit')}"
_SUBTYPES = {
    Role.COPY: "IDENTITY",
    Role.CAST: "TRANSFORMATION",
    Role.MIN_OR_MAX: "AGGREGATION",
    Role.COMPUTED: "TRANSFORMATION",
    Role.AGGREGATED: "AGGREGATION",
    Role.CONDITION: "CONDITIONAL",
    Role.JOIN: "JOIN",
    Role.GROUP: "GROUP_BY",
    Role.DISTINCT: "GROUP_BY",
    Role.ORDER: "SORT",
}  # every other role filters


def event(summary: Summary) -> Json:
    inputs = {
        (it["namespace"], it["name"]): it | _facets(load) for load in summary.inputs for it in _datasets(load)
    }
    return {
        "eventTime": datetime.now(UTC).isoformat(),
        "producer": _PRODUCER,
        "schemaURL": f"{_SPEC}/2-0-2/OpenLineage.json#/$defs/JobEvent",
        "job": {"namespace": "pig", "name": summary.name},
        "inputs": list(inputs.values()),
        "outputs": [it | _output(summary, store) for store in summary.outputs for it in _datasets(store)],
    }


def _output(summary: Summary, store: op.Store) -> Json:
    fields = {name: {"inputFields": _input_fields(each)} for name, each in summary.of_columns(store).items()}
    lineage = _facet(
        "ColumnLineageDatasetFacet", fields=fields, dataset=_input_fields(summary.of_rows(store))
    )
    return _facets(store, columnLineage=lineage)


def _datasets(file: File) -> list[Json]:
    """OpenLineage's namespace for a file is its scheme and host. With no scheme, it is `file`."""
    text = without_file_scheme(location(file))
    found = []
    for path in filter(None, load_paths(text) if isinstance(file, op.Load) else [text]):
        scheme, is_url, rest = path.partition("://")
        host, slash, name = rest.partition("/")
        namespace, name = (f"{scheme}://{host}", slash + name or "/") if is_url else ("file", path)
        found.append({"namespace": namespace, "name": name})
    return found


def _facets(file: File, **others: Json) -> Json:
    schema = {"schema": _facet("SchemaDatasetFacet", fields=_fields(file.schema))} if file.schema else {}
    return {"facets": schema | others}


def _facet(name: str, **content: Any) -> Json:
    return {
        "_producer": _PRODUCER,
        "_schemaURL": f"{_SPEC}/facets/1-2-0/{name}.json#/$defs/{name}",
        **content,
    }


def _fields(schema: Sequence[Field]) -> list[Json]:
    return [
        {"name": name, "type": field.type} | ({"fields": _fields(field.fields)} if field.fields else {})
        for name, field in zip(column_names(tuple(schema)), schema, strict=True)
    ]


def _input_fields(columns: Columns) -> list[Json]:
    return [
        dataset | {"field": name, "transformations": _transformations(roles)}
        for (load, name), roles in columns.items()
        for dataset in _datasets(load)
    ]


def _transformations(roles: Iterable[Role]) -> list[Json]:
    kinds = {
        _SUBTYPES.get(role, "FILTER"): "DIRECT" if role < Role.CONDITION else "INDIRECT" for role in roles
    }
    return [{"type": kind, "subtype": subtype} for subtype, kind in kinds.items()]
