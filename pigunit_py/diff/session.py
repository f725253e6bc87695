"""The steps of `pigkit diff`: gets both sides' results, compares them, and looks into a difference."""

import contextlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from types import SimpleNamespace

import click

from pigkit.schema import parse_schema
from pigkit.values.pig_text import from_bytes
from pigunit_py.diff import report, sides
from pigunit_py.diff.sides import Results, Runner
from pigunit_py.diff.sources import Lines
from pigunit_py.errors import PigkitError
from pigunit_py.model import RealJob
from pigunit_py.real_run.script import check_params, find
from pigunit_py.rows import layouts
from pigunit_py.rows.comparison import Rules

_SIDES = ("old", "new")


def compare(options: SimpleNamespace) -> bool:
    """Takes the command's options. Prints the report, and returns whether the sides differ."""
    rules, schema = Rules(options.ordered, options.tolerance), parse_schema(options.schema)
    aliases = [options.alias] if options.alias else []
    with contextlib.ExitStack() as lifetime:
        scripts = [side for side in _SIDES if Path(vars(options)[side]).suffix.lower() in (".pig", ".py")]
        if (options.trace and len(scripts) < 2) or (aliases and not scripts):
            raise PigkitError("--trace needs two scripts, and --alias at least one.")
        runners = {side: _runner(side, options, lifetime) for side in scripts}
        results = {side: runner.results(aliases) for side, runner in runners.items()}
        delimiter = (
            layouts.delimiter_of(options.delimiter) if options.delimiter else _delimiter(results.values())
        )
        locations = [name for each in results.values() for name in (*each.files, *each.rows)]
        old, new = (
            results.get(it) or sides.stored(vars(options)[it], delimiter, schema, locations) for it in _SIDES
        )
        differs = False
        for name, finding in report.of_sides(old, new, rules, options.key):
            _print(name if scripts or name != sides.OUTPUT else "", finding.lines)
            differs |= finding.differs
        for side in scripts if differs and not options.once else ():
            _say_what_varies(side, results[side], runners[side].results(aliases), rules)
        if differs and options.trace:
            _trace(list(runners.values()), [each for each in old.aliases if each in new.aliases], rules)
    return differs


def _runner(side: str, options: SimpleNamespace, lifetime: contextlib.ExitStack) -> Runner:
    own = {name.removeprefix(f"{side}_"): it for name, it in vars(options).items() if name.startswith(side)}
    params, files = options.param | own["param"], options.param_file + own["param_file"]
    job = RealJob(script=find(own[side]), folders=[Path.cwd()], params=params, param_files=files)
    check_params(job, "-p")
    sides.check_commands(job, options.backticks)
    mode, pig, java = (own[name] or vars(options)[name] for name in ("exectype", "pig", "java"))
    settings = {"PIGKIT_JAVA_HOME": java} if java else {}
    if pig:
        is_home = Path(pig).is_dir()
        settings |= {"PIGKIT_PIG_HOME": pig * is_home, "PIGKIT_PIG_VERSION": pig * (not is_home)}
    return Runner(side, job, mode or "local", settings, lifetime)


def _delimiter(of_scripts: Iterable[Results]) -> str:
    used = {it.delimiter for each in of_scripts for it in each.files.values() if isinstance(it, Lines)}
    return from_bytes(used.pop()) if len(used) == 1 else "\t"


def _say_what_varies(side: str, first: Results, second: Results, rules: Rules) -> None:
    for name, finding in report.of_sides(first, second, rules, ()):
        if finding.differs:
            click.echo(
                f"The {side} side varies from run to run. Two runs gave, in {name}: {finding.lines[0]}"
            )


def _trace(runners: Sequence[Runner], aliases: Sequence[str], rules: Rules) -> None:
    if not aliases:
        return click.echo("The scripts define no alias of the same name.")
    old, new = (each.results(aliases) for each in runners)
    for alias, finding in report.of_sides(old, new, rules, ()):
        if finding.differs:
            return _print(f"The scripts first part at {alias}", finding.lines)
    click.echo("Every alias that both scripts define has the same rows.")


def _print(title: str, lines: Sequence[str]) -> None:
    text = "\n  ".join(lines)
    click.echo((f"{title}: {text}" if title else text).encode("utf-8", "backslashreplace"))
