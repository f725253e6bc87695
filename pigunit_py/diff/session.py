"""The steps of `pigkit diff`: gets both sides' results, compares them, and looks into a difference."""

import contextlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from types import SimpleNamespace

import click

from pigkit.values.pig_text import from_bytes
from pigunit_py.diff import report, sides
from pigunit_py.diff.cluster import Cluster
from pigunit_py.diff.sides import Results, Runner
from pigunit_py.diff.sources import Lines
from pigunit_py.errors import PigkitError
from pigunit_py.model import RealJob
from pigunit_py.real_run.script import check_params, find
from pigunit_py.rows import layouts
from pigunit_py.rows.comparison import Rules
from pigunit_py.runtime import modes

_SIDES = ("old", "new")


def compare(options: SimpleNamespace) -> bool:
    """Takes the command's options. Prints the report, and returns whether the sides differ."""
    rules, schema = Rules(options.ordered, options.tolerance), options.schema
    aliases = [options.alias] if options.alias else []
    with contextlib.ExitStack() as lifetime:
        scripts = [side for side in _SIDES if Path(vars(options)[side]).suffix.lower() in (".pig", ".py")]
        if (options.trace and len(scripts) < 2) or (aliases and not scripts):
            raise PigkitError("--trace needs two scripts, and --alias at least one.")
        far = [side for side in _SIDES if modes.on_cluster(_pig(side, options)[0])]
        cluster = Cluster(*_pig(far[0], options), lifetime) if far else None
        clusters = dict.fromkeys(far, cluster)
        runners = {side: _runner(side, options, lifetime, clusters.get(side)) for side in scripts}
        results = {side: runner.results(aliases) for side, runner in runners.items()}
        delimiter = (
            layouts.delimiter_of(options.delimiter) if options.delimiter else _delimiter(results.values())
        )
        locations = [name for each in results.values() for name in (*each.files, *each.rows)]
        old, new = (
            results.get(it) or sides.stored(vars(options)[it], delimiter, schema, locations, clusters.get(it))
            for it in _SIDES
        )
        differs = False
        for name, finding in report.of_sides(old, new, rules, options.key, cluster):
            _print(name if scripts or name != sides.OUTPUT else "", finding.lines)
            differs |= finding.differs
        for side in scripts if differs and not options.once else ():
            _say_what_varies(side, results[side], runners[side].results(aliases), rules, cluster)
        if differs and options.trace:
            shared = [each for each in old.aliases if each in new.aliases]
            _trace(list(runners.values()), shared, rules, cluster)
    return differs


def _runner(
    side: str, options: SimpleNamespace, lifetime: contextlib.ExitStack, cluster: Cluster | None
) -> Runner:
    own = {name.removeprefix(f"{side}_"): it for name, it in vars(options).items() if name.startswith(side)}
    params, files = options.param | own["param"], options.param_file + own["param_file"]
    job = RealJob(script=find(own[side]), folders=[Path.cwd()], params=params, param_files=files)
    check_params(job, "-p")
    sides.check_commands(job, options.backticks)
    return Runner(side, job, *_pig(side, options), lifetime, cluster)


def _pig(side: str, options: SimpleNamespace) -> tuple[str, dict[str, str]]:
    """A side's mode, and the environment variables that choose its Pig and Java."""
    given = vars(options)
    mode, pig, java = (given[f"{side}_{name}"] or given[name] for name in ("exectype", "pig", "java"))
    settings = {"PIGKIT_JAVA_HOME": java} if java else {}
    if pig:
        is_home = Path(pig).is_dir()
        settings |= {"PIGKIT_PIG_HOME": pig * is_home, "PIGKIT_PIG_VERSION": pig * (not is_home)}
    return mode or "local", settings


def _delimiter(of_scripts: Iterable[Results]) -> str:
    used = {it.delimiter for each in of_scripts for it in each.files.values() if isinstance(it, Lines)}
    return from_bytes(used.pop()) if len(used) == 1 else "\t"


def _say_what_varies(
    side: str, first: Results, second: Results, rules: Rules, cluster: Cluster | None
) -> None:
    for name, finding in report.of_sides(first, second, rules, (), cluster):
        if finding.differs:
            click.echo(
                f"The {side} side varies from run to run. Two runs gave, in {name}: {finding.lines[0]}"
            )


def _trace(runners: Sequence[Runner], aliases: Sequence[str], rules: Rules, cluster: Cluster | None) -> None:
    if not aliases:
        return click.echo("The scripts define no alias of the same name.")
    old, new = (each.results(aliases) for each in runners)
    for alias, finding in report.of_sides(old, new, rules, (), cluster):
        if finding.differs:
            return _print(f"The scripts first part at {alias}", finding.lines)
    click.echo("Every alias that both scripts define has the same rows.")


def _print(title: str, lines: Sequence[str]) -> None:
    text = "\n  ".join(lines)
    click.echo((f"{title}: {text}" if title else text).encode("utf-8", "backslashreplace"))
