"""What a script reads, stores and needs, and which script reads what another stores."""

import functools
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from pigunit_py.plan import expressions as ex
from pigunit_py.plan import files
from pigunit_py.plan import operators as op
from pigunit_py.plan.lineage import Lineage, Place, Role, Use, rows_of
from pigunit_py.plan.model import Model
from pigunit_py.rows.fixture_columns import column_names
from pigunit_py.script import placeholders
from pigunit_py.script.scan import REFERENCE
from pigunit_py.script.source_map import Span

EVERY_COLUMN = "*"  # of a relation that has no schema
File = op.Load | op.Store
Columns = dict[tuple[op.Load, str], list[Role]]  # loaded columns by their names, each with its roles

_NEEDED_FILES = ("register", "import", "ship", "cache", "script", "param_file")


class Summary:
    def __init__(self, path: Path, model: Model) -> None:
        self.name, self.model, self.lineage = str(path), model, Lineage()
        order = {statement: at for at, statement in enumerate(model.statements())}
        written = [each for each in model.operators if each.statement in order]
        self.operators = sorted(written, key=lambda each: order[each.statement])  # type: ignore[index]
        self.inputs = [each for each in self.operators if isinstance(each, op.Load) and location(each)]
        self.outputs = [each for each in self.operators if isinstance(each, op.Store)]

    @functools.cached_property
    def used(self) -> dict[op.Load, list[str]]:
        """For each input, the columns that bear on an output."""
        refused = [each for each in self.model.problems if each.statement and each.statement.verb == "STORE"]
        results = [*self.outputs, *(relation for each in refused for relation in each.named.values())]
        places = [place for each in results for place in (Place(each), rows_of(each))]
        found: dict[op.Load, list[str]] = defaultdict(list)
        for load, name in loaded_columns(self.lineage.all_origins(places)):
            found[load].append(name)
        return found

    def unused(self, load: op.Load) -> list[str]:
        """A statement that Pig refuses might use any column."""
        names = [] if self.model.problems else column_names(load.schema or ())
        return [each for each in names if each not in self.used[load]]

    def of_columns(self, store: op.Store) -> dict[str, Columns]:
        places = {name: Place(store, (at,)) for at, name in enumerate(column_names(store.schema or ()))}
        return {name: self._origins(each) for name, each in (places or {EVERY_COLUMN: Place(store)}).items()}

    def of_rows(self, store: op.Store) -> Columns:
        return self._origins(rows_of(store))

    def _origins(self, place: Place) -> Columns:
        return loaded_columns(self.lineage.origins(place))

    @property
    def parameters(self) -> dict[str, str]:
        """Each that a caller can set, with a note on its value."""
        scripts = self.model.scripts
        declared = {each.name: each for script in scripts for each in script.declarations()}
        notes = {}
        for name in (it.name for each in scripts for it in each.references() if not each.is_macros_own(it)):
            if name not in declared:
                notes[name] = "no default" + ", so 1 stands in" * (self.model.placeholders.get(name) == "1")
            elif declared[name].is_default:
                notes[name] = f"default {declared[name].value.text}"
        return notes

    @property
    def needs(self) -> dict[str, list[str]]:
        """By kind. Pig's own functions are left out."""
        paths = [it for each in self.model.scripts for it in each.paths() if it.use in _NEEDED_FILES]
        registered = [each for each in paths if each.use == "register"]
        jars = {it.token.value for it in registered if it.token is it.statement.tokens[-1]}  # with no USING
        defined = {
            each.name: each.clause.children[1].source
            for each in self.model.statements()
            if each.verb == "DEFINE"
        }
        found: dict[str, Iterable[str]] = {
            "jars": jars,
            "files": {each.token.value for each in paths} - jars,
            "functions": {defined.get(name, name) for each in self.operators for name in _functions(each)},
            "commands": {each.command for each in self.operators if isinstance(each, op.Stream)},
        }
        return {kind: sorted(map(placeholders.as_written, names)) for kind, names in found.items() if names}

    @property
    def gaps(self) -> list[str]:
        """Why the answers may be incomplete."""
        return [
            f"{where(each.span) if each.span else self.name}: {each.message.partition(chr(10))[0]}"
            for each in self.model.problems
        ]


def where(span: Span) -> str:
    return f"{os.path.relpath(span.path or '')}:{span.line}"


def location(file: File) -> str:
    """As the script spells it. It is "" for a DUMP, and for what stands in for text that does not parse."""
    quoted = file.node and file.node.child("QUOTEDSTRING")
    if file.statement and file.statement.is_replaced:
        return ""
    return placeholders.as_written(quoted.text[1:-1] if quoted else file.location)


def title(file: File) -> str:
    if isinstance(file, op.Store):
        return location(file) or f"DUMP {file.inputs[0].alias}"
    return location(file) or f"{file.alias}, which does not parse"


def loaded_columns(uses: Iterable[Use]) -> Columns:
    """A part of a column, such as one key of a map, counts as that column."""
    found: dict[tuple[op.Load, int], set[Role]] = defaultdict(set)
    for (load, path), role in uses:
        assert isinstance(load, op.Load)
        found[load, int(path[0]) if path else -1].add(role)
    in_order = sorted(found, key=lambda each: (title(each[0]), each[1]))
    return {(load, _name(load, at)): sorted(found[load, at]) for load, at in in_order}


def _name(load: op.Load, at: int) -> str:
    return EVERY_COLUMN if at < 0 else column_names(load.schema)[at] if load.schema else f"${at}"


def _functions(step: op.Operator) -> Iterator[str]:
    """As the script names them, since a stand-in has taken the place of each that is not there."""
    for call in step.walk():
        if isinstance(call, ex.Call) and call.node and not _is_pigs_own(call):
            yield call.node.text
    is_written = step.statement and not step.statement.is_replaced
    for child in step.node.children if step.node and is_written else ():
        if child.kind == "PARTITION":
            yield child.source.split(maxsplit=2)[-1]
        elif child.kind in ("FUNC", "FUNC_REF") and isinstance(step, File):
            yield from () if _is_pigs_own(step) else [child.source]


def _is_pigs_own(user: ex.Call | File) -> bool:
    """Pig finds its own classes with no package too."""
    return not user.is_guess and (user.function.startswith(ex.PIGS_OWN) or "." not in user.function)


def links(summaries: Sequence[Summary]) -> list[tuple[Summary, op.Store, Summary, op.Load]]:
    """Each STORE with each LOAD of another script that may read it."""
    stores = [(each, store) for each in summaries for store in each.outputs if location(store)]
    loads = [(each, load) for each in summaries for load in each.inputs]
    written, read = ([_pattern(file) for _, file in side] for side in (stores, loads))
    pairs = files.overlapping(written, read) if summaries[1:] else ()
    return [(*stores[one], *loads[other]) for one, other in pairs if stores[one][0] is not loads[other][0]]


def _pattern(file: File) -> str:
    """A parameter with no value may be anything. At the start, that would link everything, so it stays.

    On a cluster, `/a` is `hdfs://host/a`.
    """
    text = REFERENCE.sub(lambda found: "*" if found.start() else found[0], location(file))
    return re.sub(r"hdfs://[^/]*", "", text)
