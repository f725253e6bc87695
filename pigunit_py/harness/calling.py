"""Runs one function of a Python file in Pig, from a script that is written for it."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from pigkit.schema import UNTYPED, Field, parse_schema
from pigkit.values.arrays import plain
from pigunit_py.errors import PigkitError
from pigunit_py.harness.results import Run, find
from pigunit_py.harness.session import Session
from pigunit_py.model import Job, PigError, RowSource, Sandbox
from pigunit_py.rows import tables
from pigunit_py.rows.comparison import Rules
from pigunit_py.rows.inference import infer
from pigunit_py.runtime.own_files import DATA

AnyPath = str | os.PathLike[str]

# For each word that may follow USING, the adapter that runs a function on that Python.
_ADAPTERS = {"jython": "org.pigkit.Udf", "python3": "org.pigkit.python3.Udf"}
_TRIALS = "pigkit_trials"
_PLACE = r"^.*script\.pig, line \d+"


class Caller:
    """What the fixture's Pig and `pigunit_py.Pig` share."""

    def __init__(self, session: Session, own_folder: Callable[[], Path]) -> None:
        self.session = session
        self._own_folder = own_folder

    def call(
        self, file: AnyPath, function: str, *arguments: Any, using: str = "jython", schema: str | None = None
    ) -> Any:
        """Calls a function once, and returns its value. `using` is the word after USING in the REGISTER.

        Without a `schema`, an argument's type follows from its value: bytes are untyped, and a list is a bag.
        """
        __tracebackhide__ = True
        _check_names(function, using)
        file, folders = os.fspath(file), self._folders()
        if not re.fullmatch(r"(\$PIGKIT/)[\w./-]+", file):
            path = find(file, folders)
            if Path(file).is_absolute() or not re.fullmatch(r"\w[\w./-]*", file):
                file, folders = path.name, [path.parent, *folders]  # Pig cannot REGISTER a path with a space
        start = f"REGISTER '{file}' USING {using} AS udf;"
        fields = None if schema is None else _fields(schema, len(arguments))
        return self._evaluate(folders, start, f"udf.{function}", arguments, fields, {_PLACE: file})

    def check_algebraic(
        self, file: AnyPath, aggregate: str, rows: Iterable[Any], /, *, using: str, **options: object
    ) -> Any:
        """Runs pigkit.testing.check_algebraic inside Pig, on "jython" or "python3", with DEFINE's options."""
        __tracebackhide__ = True
        _check_names(aggregate, using)
        file, folders = os.fspath(file), self._folders()
        path = find(file.replace("$PIGKIT", str(DATA), 1), folders)
        # A copy of the file ends with one more function, which runs pigkit.testing's trials.
        # The `u` prefix makes Jython read these as text rather than bytes.
        texts = ", ".join("u" + ascii(f"{name}={value}") for name, value in options.items())
        ending = (
            "\nfrom pigkit.testing import trials_as_function\n"
            f"{_TRIALS} = trials_as_function(globals(), '{aggregate}', [{texts}])\n"
        )
        copy = self.session.evidence_folder() / f"{_TRIALS}.py"
        copy.write_bytes(path.read_bytes() + ending.encode())
        start = (
            f"REGISTER '$PIGKIT/pigkit.jar'; DEFINE trials {_ADAPTERS[using]}('{copy.name}', '{_TRIALS}');"
        )
        bag = list(plain(rows, UNTYPED))
        names = {_PLACE: file, rf"[^\s\"']*{_TRIALS}\.py": file, _TRIALS: aggregate}
        answer, failure = self._evaluate(
            [copy.parent, path.parent, *folders], start, "trials", [bag], None, names, {copy: path}
        )
        if failure:
            raise AssertionError(failure)
        return answer

    def _folders(self, first: AnyPath | None = None) -> list[Path]:
        """Where relative paths are found."""
        __tracebackhide__ = True
        usual = [self._own_folder(), self.session.root]
        return list(dict.fromkeys(usual if first is None else [find(first, usual), *usual]))

    def _evaluate(
        self,
        folders: Sequence[Path],
        start: str,
        function: str,
        arguments: Sequence[Any],
        fields: Sequence[Field] | None,
        names: Mapping[str, str],
        copies: Mapping[Path, Path] | None = None,
    ) -> Any:
        """Runs a script that calls the function once, and returns its value.

        The user never saw that script, so in an error each pattern in `names` is replaced by its value.
        """
        __tracebackhide__ = True
        row = (*arguments, True)  # a row needs a column, even for a function of no arguments
        schema = infer(None, [row], widen=True) if fields is None else (*fields, Field(None, "boolean"))
        rows = tables.from_python("the arguments", [row]).typed(schema)
        columns = ", ".join(f"${index}" for index in range(len(arguments)))
        script = (
            f"{start}\n"
            "arguments = LOAD 'arguments';\n"
            f"result = FOREACH arguments GENERATE {function}({columns});\n"
        )
        given: dict[str, RowSource] = {"arguments": lambda _: (schema, rows)}
        job = Job(
            script=script,
            folders=list(dict.fromkeys(folders)),
            given=given,
            aliases=["result"],
            sandbox=Sandbox(copies=copies or {}),
        )
        try:
            return Run(self.session, job, Rules())["result"][0][0]
        except PigError as error:
            for pattern, name in names.items():
                error.cause = re.sub(pattern, name.replace("\\", r"\\"), error.cause)
                error.reason = re.sub(pattern, name.replace("\\", r"\\"), error.reason)
            error.cause, error.reason = map(_advise_using, (error.cause, error.reason))
            raise


def _check_names(function: str, using: str) -> None:
    __tracebackhide__ = True
    if using not in _ADAPTERS:
        raise PigkitError(f"'using' is {' or '.join(map(repr, _ADAPTERS))}, not {using!r}.")
    if not re.fullmatch(r"[A-Za-z]\w*", function):
        raise PigkitError(f"Pig cannot call a function named {function!r}.")


def _fields(schema: str, count: int) -> Sequence[Field]:
    __tracebackhide__ = True
    try:
        fields = parse_schema(schema)
    except ValueError as error:
        raise PigkitError(f"schema: {error}") from None
    if len(fields) != count:
        raise PigkitError(f"'schema' needs a field for each of the {count} arguments, but has {len(fields)}.")
    return fields


def _advise_using(text: str) -> str:
    """Advice to change the REGISTER becomes advice to change the call."""
    return re.sub(r"(?i)register (?:it|the file) USING (\w+).*", r'Pass using="\1".', text)
