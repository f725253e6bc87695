"""A job that is ready to be sent: its own folder, its files and its parameters."""

import hashlib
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
        self.copies = {str(path.resolve()): edited_copy(folder, path) for path in job.sandbox.edited}
        for path, text in job.sandbox.edited.items():
            edited_copy(folder, path).parent.mkdir(parents=True)
            edited_copy(folder, path).write_bytes(text.encode())
        file = _script_file(job, folder)
        self.file = self.copies.get(str(file.resolve()), file) if self.copies else file
        self.folders = [each.absolute() for each in job.folders]
        self.params = parameters.resolve(job, folder / OUTPUT if job.sandbox.sets_output else None, in_test)
        self.scripts = sources.of_job(job, Script.read(self.file), self.params.values).scripts
        self.editor = stand_ins.Editor(job.stand_ins, self.folders, folder)

    @property
    def given(self) -> dict[str, str | None]:
        """As a request has them."""
        return {alias: each if isinstance(each, str) else None for alias, each in self.job.given.items()}

    def request(self, kind: type[_Request], **fields: Any) -> _Request:
        """A request about this task's script. The engine's profile adds the rest as it is sent."""
        usual = {
            "script": str(self.file),
            "folder": str(self.folder),
            "params": parameters.pig_parameters(self.params.passed, *self.scripts),
            "param_files": [str(file.absolute()) for file in self.job.param_files],
            "copies": {path: str(copy) for path, copy in self.copies.items()},
            "has_stand_ins": bool(self.job.stand_ins),
        }
        return kind(**(usual | fields))

    def files_read(self) -> list[Path]:
        job = self.job
        return [*self.editor.files(), *self.folders, self.file, *job.param_files, *filter(None, [job.input])]


def edited_copy(folder: Path, path: Path) -> Path:
    """Where a task's folder has the text that its job gives in place of a file. It keeps the file's name."""
    return folder / "edited" / hashlib.sha256(bytes(path)).hexdigest()[:8] / path.name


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
