"""Learns what a script's functions give by calling them in Pig, with many arguments in each job."""

import functools
import re
import shutil
import zlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from datetime import datetime
from operator import attrgetter
from typing import Any, NoReturn

from pigkit.schema import UNTYPED, Field
from pigunit_py.engine.engine import Engine
from pigunit_py.errors import PigkitError
from pigunit_py.grow import texts
from pigunit_py.grow.values import Bag, Unfit, as_type, hashable
from pigunit_py.model import PROJECT_FILE, Job, Row
from pigunit_py.plan import expressions as ex
from pigunit_py.plan.model import Model
from pigunit_py.rows.inference import infer

BUILTIN = "org.apache.pig.builtin."
_MOST_JOBS = 300
_AGGREGATE = re.compile(r"(?:Int|Long|Float|Double|String|DateTime|Big\w+?)?(sum|avg|min|max)", re.IGNORECASE)


def _firsts(bag: Bag) -> list[Any]:
    present = (row[0] for row in bag if row[0] is not None)
    return [as_type("double", each) if isinstance(each, bytes) else each for each in present]


def _fail(why: str) -> NoReturn:
    raise Unfit(why)


def _to_date(text: str | None, pattern: str) -> datetime | None:
    if text is None:
        return None
    return texts.read_date(text, texts.from_joda(pattern)) or _fail(f"ToDate fails on {text!r}")


# Pig's commonest functions. Nearly every try gives them new arguments, and a job for each takes too long.
_PLAIN: dict[str, Callable[..., Any]] = {
    "COUNT": lambda bag: sum(row[0] is not None for row in bag),
    "COUNT_STAR": len,
    "SUM": lambda bag: sum(found) if (found := _firsts(bag)) else None,
    "AVG": lambda bag: sum(_firsts(bag)) / len(_firsts(bag)),
    "MIN": lambda bag: min(_firsts(bag)),
    "MAX": lambda bag: max(_firsts(bag)),
    "IsEmpty": lambda bag: not bag,
    "BagSize": len,
    "Distinct": lambda bag: Bag(dict.fromkeys(bag)),
    "TOTUPLE": lambda *values: values,
    "SUBSTRING": lambda text, start, end: text[start:end],
    "RANDOM": lambda: 0.5,
    "LOWER": str.lower,
    "UPPER": str.upper,
    "TRIM": str.strip,
    "StringSize": len,
    "StringConcat": lambda *parts: "".join(parts),
    "REGEX_EXTRACT": lambda text, pattern, group: re.search(pattern, text)[group],  # type: ignore[index]
    "REGEX_EXTRACT_ALL": lambda text, pattern: re.fullmatch(pattern, text).groups(),  # type: ignore[union-attr]
    "STRSPLIT": lambda text, pattern=r"\s", most=0: tuple(re.split(pattern, text, maxsplit=max(most - 1, 0))),
    "TOKENIZE": lambda text, gaps=' ",()*': Bag(zip(re.findall(f"[^{re.escape(gaps)}]+", text))),
    "ToDate2ARGS": _to_date,
    **{f"Get{each.title()}": attrgetter(each) for each in ("year", "month", "day", "hour", "minute")},
    "Assert": lambda condition, *message: condition or _fail("an ASSERT fails"),
}


def builtin_name(call: ex.Call) -> str:
    """SUM for LongSum, and so on. A function that is not Pig's own keeps its full name."""
    name = call.function.removeprefix(BUILTIN)
    return found[1].upper() if (found := _AGGREGATE.fullmatch(name)) else name


def is_plain(call: ex.Call) -> bool:
    return builtin_name(call) in _PLAIN and not call.arguments


class Functions:
    def __init__(self, engine: Engine | None, job: Job, model: Model) -> None:
        """With no engine, every value is a guess."""
        self._engine, self._setup = engine, setup(model)
        # A test's own stand-in is an error if the script does not use it.
        self._job = replace(job, stand_ins=[replace(each, origin=PROJECT_FILE) for each in job.stand_ins])
        self._plain = functools.cache(lambda call: is_plain(call) and _PLAIN[builtin_name(call)])
        self._known: dict[tuple[ex.Call, Row], Any] = {}
        self._wanted: dict[ex.Call, dict[Row, None]] = {}
        self.unusable: set[ex.Call] = set()
        self._can_call = functools.cache(self._is_accepted)
        self.jobs = 0

    def value(self, call: ex.Call, arguments: Row) -> Any:
        """A guess, until `ask` has asked Pig."""
        if plain := self._plain(call):
            return plain(*arguments)
        if (call, arguments) not in self._known:
            self._wanted.setdefault(call, {})[arguments] = None
            return _guess(call.type or UNTYPED, zlib.crc32(repr(arguments).encode()) % 1000)
        if isinstance(value := self._known[call, arguments], Unfit):
            raise Unfit(*value.args)
        return value

    def ask(self, only: Collection[object] | None = None) -> bool:
        """Asks about the latest guesses, and says whether there were any."""
        wanted, self._wanted, before = self._wanted, {}, len(self._known)
        for call, rows in wanted.items():
            if only is None or (call in only and self.jobs < _MOST_JOBS):
                self._learn(call, list(rows))
        return len(self._known) > before

    def _learn(self, call: ex.Call, rows: Sequence[Row]) -> None:
        """Halves the arguments until those that make the function fail stand alone."""
        if not (self._engine and call.node) or call in self.unusable:
            return
        try:
            values = self._run(call, rows)
        except PigkitError as error:
            is_stub = "NotImplementedError" in str(error)
            if is_stub or self.jobs > 2 * _MOST_JOBS or not self._can_call(call):
                self.unusable.add(call)
            elif len(rows) == 1:
                self._known[call, rows[0]] = Unfit(f"{call.node.source} fails")
            else:
                self._learn(call, rows[: len(rows) // 2])
                self._learn(call, rows[len(rows) // 2 :])
        else:
            self._known |= {(call, rows[number]): hashable(value) for number, value in values}

    def _is_accepted(self, call: ex.Call) -> bool:
        """Whether Pig accepts the call outside its script. With no rows, the function is not run."""
        try:
            self._run(call, [])
        except PigkitError:
            return False
        return True

    def _run(self, call: ex.Call, rows: Sequence[Row]) -> list[Row]:
        assert self._engine and call.node
        self.jobs += 1
        numbered = [(number, *row) for number, row in enumerate(rows)]
        types = [each.type for each in call.operands if each.type and not isinstance(each, ex.Columns)]
        if len(types) < len(call.operands):
            types = list(infer(None, rows, widen=True))
        schema = (
            Field("c0", "int"),
            *(Field(f"c{at}", it.type, it.fields) for at, it in enumerate(types, 1)),
        )
        # A call that is a whole condition has the condition's node.
        node = next((each for each in call.node.walk() if each.kind == "FUNC_EVAL"), call.node)
        name = node.token.text if node.token and "." not in node.text else node.text
        columns = ", ".join(str(each.name) for each in schema[1:])
        script = (
            f"{self._setup}\narguments = LOAD 'arguments';\n"
            f"values = FOREACH arguments GENERATE c0, {name}({columns});"
        )
        given = {"arguments": lambda _: (schema, numbered)}
        result = self._engine.run(replace(self._job, script=script, given=given, aliases=["values"]))
        shutil.rmtree(result.folder, ignore_errors=True)
        return result.relations["values"].rows


def setup(model: Model) -> str:
    """The statements that make a script's functions known, as they are written."""
    return "\n".join(
        script.text[each.start : each.end]
        for script in model.scripts
        for each in script.statements
        if not each.body
        and each.tokens[0].text.lower() in ("register", "define", "set", "%declare", "%default")
    )


def _guess(field: Field, number: int) -> Any:
    """Different arguments mostly get different values."""
    if field.type in ("tuple", "bag"):
        row = tuple(_guess(each, number) for each in field.fields or [UNTYPED])
        return Bag([row]) if field.type == "bag" else row
    return number % 2 == 0 if field.type == "boolean" else as_type(field.type, number)
