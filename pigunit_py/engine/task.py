"""A job that is ready to be sent: its own folder, its files and its parameters."""

from pathlib import Path
from typing import Any, TypeVar

from pigunit_py.engine.jvm import messages
from pigunit_py.errors import PigkitError
from pigunit_py.model import Job
from pigunit_py.script import parameters, sources, stand_ins
from pigunit_py.script.scan import Script

OUTPUT, TEMP = "output", "temp"  # in a task's folder

_Request = TypeVar("_Request", bound=messages.Request)


class Task:
    def __init__(self, job: Job, folder: Path, in_test: bool) -> None:
        folder.mkdir()
        self.job = job
        self.folder = folder
        self.log = folder / messages.LOG
        for name in (messages.LOG, messages.PRINTED):
            (folder / name).touch()
        self.file = _script_file(job, folder)
        self.folders = [each.absolute() for each in job.folders]
        self.params = parameters.resolve(job, folder / OUTPUT, in_test)
        self.scripts = sources.of_job(job, Script.read(self.file), self.params.values).scripts
        self.editor = stand_ins.Editor(job.stand_ins, self.folders, folder)

    @property
    def given(self) -> dict[str, str | None]:
        """As a request has them."""
        return {alias: each if isinstance(each, str) else None for alias, each in self.job.given.items()}

    def request(self, kind: type[_Request], **fields: Any) -> _Request:
        """A request about this task's script. The engine's profile adds the rest as it is sent."""
        text = "\n".join(each.text for each in self.scripts)
        usual = {
            "script": str(self.file),
            "folder": str(self.folder),
            "params": parameters.pig_parameters(self.params.passed, text),
            "param_files": [str(file.absolute()) for file in self.job.param_files],
            "has_stand_ins": bool(self.job.stand_ins),
        }
        return kind(**(usual | fields))

    def files_read(self) -> list[Path]:
        job = self.job
        return [*self.editor.files(), *self.folders, self.file, *job.param_files, *filter(None, [job.input])]


def _script_file(job: Job, folder: Path) -> Path:
    if isinstance(job.script, str):
        try:
            (folder / "script.pig").write_text(job.script, encoding="utf-8")
        except UnicodeEncodeError as error:
            line = job.script.count("\n", 0, error.start) + 1
            raise PigkitError(f"The script's line {line} holds half of a surrogate pair.") from None
        return folder / "script.pig"
    if not job.script.is_file():
        raise PigkitError(f"There is no script {job.script}.")
    return job.script.absolute()
