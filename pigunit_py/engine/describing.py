"""Asks Pig about a script without running it."""

import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from pigunit_py.engine.engine import Engine
from pigunit_py.engine.jvm import messages
from pigunit_py.engine.task import Task
from pigunit_py.errors import PigkitError
from pigunit_py.model import Job
from pigunit_py.plan import written
from pigunit_py.plan.decoding import Decoder
from pigunit_py.plan.model import Batch, Model, Problem
from pigunit_py.plan.syntax import Statement
from pigunit_py.script import placeholders
from pigunit_py.script.scan import Kind, Script
from pigunit_py.script.source_map import Span
from pigunit_py.script.stand_ins import edited

_BLANK = Job(script="")


def describe(engine: Engine, job: Job) -> Model:
    """The model of a script, with the job's parameters, stand-ins and given aliases.

    It needs no data and no jar, runs none of the script's commands, and changes no file. Only the Python
    files that the script registers are imported.
    """
    task = engine.prepare(job)
    if task.scripts[0].is_python:
        raise PigkitError(f"{task.file} is embedded Python, which makes its Pig Latin only as it runs.")
    if made_up := placeholders.for_missing(task.scripts, task.params.values):
        shutil.rmtree(task.folder)
        task = engine.prepare(replace(job, params={**made_up, **job.params}))
    request = task.request(messages.Describe, given=task.given, skips_commands=True)
    reply: messages.Description = engine.send(task, request, {messages.EditText: partial(_edit, task)})
    shutil.rmtree(task.folder, ignore_errors=True)
    scripts = [each for each in task.scripts if each.path]
    known = {engine.original(each.path) for each in scripts if each.path}
    scripts += map(Script.read, {engine.original(Path(each)) for each in reply.imported} - known)
    batches: list[Batch] = []
    for each in reply.batches:
        batches.append(Decoder(each, scripts, batches).batch)
    *others, main = batches
    unread = [Problem(kind, message, next(_places(message, scripts), None)) for kind, message in reply.errors]
    return Model(
        [*others, replace(main, problems=[*main.problems, *unread])], scripts, made_up, reply.functions
    )


def _places(message: str, scripts: Sequence[Script]) -> Iterator[Span]:
    """Where an error may be that Pig gives with no file: in filling in parameters, or in a REGISTER."""
    name = re.search(r"Undefined parameter : (\w+)", message)
    line = re.search(r"parameters\.ParseException: .* at line (\d+)", message)
    for script in scripts:
        for found in re.finditer(r"(?i)%de(?:clare|fault)", script.text) if line else ():
            if line and script.position(found.start())[0] == int(line[1]):
                yield Span(script, script.path, *found.span())
        for found in re.finditer(rf"\$\{{?{name[1]}\b", script.text) if name else ():
            if not any(each.start <= found.start() < each.end for each in script.comments):
                yield Span(script, script.path, *found.span())
        registered = (each.token for each in script.paths() if each.use == "register")
        yield from (Span.of(script, each) for each in registered if message.startswith(f"{each.value}: "))


def _edit(task: Task, question: messages.EditText) -> messages.EditedText:
    """`skips_commands` does not reach a %declare inside a macro, so its command is taken out of the text."""
    values = [each.value for each in Script(question.text, may_be_python=False).declarations()]
    edits = [(each.start, each.end, "1") for each in values if each.kind is Kind.BACKTICKS]
    text, classes = task.editor.edit(edited(question.text, edits), question.params)
    return messages.EditedText(text=text, classes=classes)


def parse(engine: Engine, script: Script, params: Mapping[str, str], blank: Job = _BLANK) -> list[Statement]:
    """The statements of one file as it is written, with no plan. That serves embedded Python too.

    `blank` is a job with no script, of the kind that the engine's profile takes.
    """

    def in_pig(texts: Sequence[Sequence[str]]) -> Sequence[Any]:
        task = engine.prepare(blank)
        reply: messages.Parsed = engine.send(task, task.request(messages.Parse, texts=texts))
        shutil.rmtree(task.folder, ignore_errors=True)
        return reply.texts

    return written.statements(script, params, in_pig)
