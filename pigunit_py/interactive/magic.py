"""`%%pig`, which IPython loads with `%load_ext pigunit_py`."""

import argparse
import re
import shlex
from typing import Any, NoReturn

from pigunit_py.errors import PigkitError, suggestion
from pigunit_py.interactive.cells import Notebook
from pigunit_py.interactive.display import FIRST_ROWS, Preview
from pigunit_py.interactive.functions import is_function
from pigunit_py.interactive.pig import Pig, RealRun
from pigunit_py.rows.comparison import Rules


class CellError(PigkitError):
    """Stops the notebook as any error does, but IPython shows only its message."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]  # some of IPython's modes join these with nothing


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise PigkitError(f"{message}\n{self.format_usage().strip()}")


def _parser() -> _Parser:
    parser = _Parser(prog="%%pig", add_help=False)
    for flags, metavar, meaning in [
        (("-i", "--input"), "NAME", "makes a DataFrame of the notebook an alias; or ALIAS=NAME"),
        (("-o", "--output"), "ALIAS", "makes an alias a DataFrame of the notebook"),
    ]:
        parser.add_argument(*flags, metavar=metavar, help=meaning, action="append", default=[])
    parser.add_argument(
        "-n", "--rows", type=int, default=FIRST_ROWS, help="how many rows to show; 0 for none"
    )
    parser.add_argument("--overwrite", action="store_true", help="replaces the earlier result of each STORE")
    return parser


class PigMagic:
    def __init__(self, shell: Any, pig: Pig) -> None:
        self._shell = shell
        self._notebook = Notebook(pig.session.parse)
        self._pig = pig

    def close(self) -> None:
        self._pig.close()

    def run(self, line: str, text: str) -> Preview | None:
        try:
            return self._run(_options(line), text)
        except PigkitError as error:
            raise CellError(str(error)) from None
        except KeyboardInterrupt:
            raise CellError(
                "Interrupted. Pig has stopped, and earlier cells' aliases are still there."
            ) from None

    def _run(self, options: argparse.Namespace, text: str) -> Preview | None:
        variables = self._shell.user_ns
        inputs = {}
        for pair in options.input:
            alias, _, name = pair.partition("=")
            if (name := name or alias) not in variables:
                frames = [each for each, value in variables.items() if hasattr(type(value), "columns")]
                raise PigkitError(f"-i: the notebook has no variable {name}. {suggestion(name, frames)}")
            inputs[alias] = variables[name]
        cell = self._notebook.prepare(text, variables, inputs, options.output)
        called = {name: variables[name] for name in sorted(cell.calls) if is_function(variables.get(name))}
        job = self._pig.real_job(cell.job, options.overwrite, called)
        preview = None
        try:
            run = RealRun(self._pig, job, Rules())
            if cell.shown and cell.shown in options.output and options.rows:
                preview = run[cell.shown].preview(options.rows)
            elif cell.shown and options.rows:
                preview = self._pig.session.preview(job, cell.shown, True, options.rows)
        except PigkitError as error:
            raise PigkitError(_as_options(cell.locate(str(error)))) from None
        variables.update({alias: run[alias].to_pandas() for alias in options.output})
        self._notebook.remember(cell)
        return preview


def _as_options(message: str) -> str:
    """Rewrites advice that names arguments of `Pig().run` to name the options of `%%pig`."""
    return re.sub(r"aliases=\['(\w+)'\]", r"-o \1", message.replace("overwrite=True", "--overwrite"))


def _options(line: str) -> argparse.Namespace:
    try:
        options = _parser().parse_args(shlex.split(line, comments=True))
    except ValueError as error:
        raise PigkitError(f"%%pig: {error}.") from None
    if options.rows < 0:
        raise PigkitError("-n takes a number of rows from 0 up.")
    for names in (options.input, options.output):
        names[:] = [name for each in names for name in each.split(",") if name]
    return options


_loaded: dict[Any, PigMagic] = {}


def load(shell: Any) -> None:
    try:
        magic = _loaded[shell] = PigMagic(shell, Pig())
    except PigkitError as error:
        raise CellError(str(error)) from None

    def pig(line: str, cell: str) -> None:
        from IPython.display import display

        # A returned value would be hidden, since a cell of Pig Latin ends with `;`.
        if preview := magic.run(line, cell):
            display(preview)  # type: ignore[no-untyped-call]

    pig.__doc__ = f"Runs a cell of Pig Latin, and shows its last alias.\n\n{_parser().format_help()}"
    shell.register_magic_function(pig, "cell")


def unload(shell: Any) -> None:
    _loaded.pop(shell).close()
    del shell.magics_manager.magics["cell"]["pig"]
