import os
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest

from pigunit_py.runtime import cache, library


class Project:
    """A user's folder, with an awkward name, in which to call the real command."""

    def __init__(self, folder, temporary):
        self.folder = folder
        self.temporary = temporary
        self.wrapper = []
        self.env = {"TMPDIR": str(temporary)}
        self.write({"rows.tsv": "1\ta\n2\tb\n"})

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text, encoding="utf-8")

    def files(self):
        return {path.relative_to(self.folder).as_posix() for path in self.folder.rglob("*")}

    def start(self, *arguments, stdout=subprocess.PIPE, **env):
        return subprocess.Popen(
            [*self.wrapper, sys.executable, "-P", "-m", "pigunit_py", *map(str, arguments)],
            cwd=self.folder,
            env={**os.environ, **self.env, **{name: str(value) for name, value in env.items()}},
            stdin=subprocess.PIPE,
            stdout=stdout,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            start_new_session=True,
            # A suite that a shell starts in the background ignores Ctrl-C, and would pass that on.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def pigkit(self, *arguments, typing="", **env):
        with self.start(*arguments, **env) as process:
            stdout, stderr = process.communicate(typing, timeout=300)
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)

    def start_endless_job(self, *options):
        """A run that is storing into `out`, and the processes under it."""
        self.write(
            {
                "endless.py": "import time\n@outputSchema('n:int')\n"
                "def wait():\n    open('started', 'w').close()\n    time.sleep(300)\n",
                "endless.pig": "REGISTER 'endless.py' USING jython AS f; a = LOAD 'rows.tsv';"
                "b = FOREACH a GENERATE f.wait(); STORE b INTO '$OUTPUT';",
            }
        )
        process = self.start("run", "endless.pig", "-p", "OUTPUT=out", *options)
        while not (self.folder / "started").exists():
            assert process.poll() is None, process.communicate()
            time.sleep(0.05)
        return process, psutil.Process(process.pid).children(recursive=True)


@pytest.fixture
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("user") / "données d'été"
    folder.mkdir()
    return Project(folder, tmp_path_factory.mktemp("temporary"))


def link_or_copy(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy(source, target)


@pytest.fixture
def awkward_cache(tmp_path):
    """A cache whose path Pig cannot take, holding what the real one has downloaded and compiled."""
    library.build()
    folder = tmp_path / "ma caché (1)"
    folder.mkdir()
    for name in ("jars", "classes"):
        unfinished = shutil.ignore_patterns("*.partial", "*.lock")
        shutil.copytree(cache.location() / name, folder / name, ignore=unfinished, copy_function=link_or_copy)
    return folder
