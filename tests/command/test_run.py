import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import psutil
import pytest

from pigunit_py import PigkitError
from pigunit_py.execution import places
from pigunit_py.runtime import library

AWKWARD = 'it\'s "a b" `touch x` $HOME \\ é'
RAISES = "@outputSchema('x:int')\ndef f(x):\n    raise ValueError('bad value')\n"
TRACEBACK = [
    "Traceback (most recent call last):",
    '  File "u.py", line 3, in f',
    "    raise ValueError('bad value')",
    "ValueError: bad value",
]
COPY = "a = LOAD 'rows.tsv'; STORE a INTO '$OUTPUT';"


def test_a_run_shows_results_and_progress_and_leaves_no_litter(project, awkward_cache):
    project.write(
        {
            "udfs/__init__.py": "",
            "udfs/eval.py": "def loud(text):\n    return text.upper()\n",
            "mine.py": "from pigkit import outputSchema\nimport udfs.eval\n"
            "@outputSchema('loud:chararray')\ndef loud(text):\n    return udfs.eval.loud(text)\n",
            "job.pig": """
                REGISTER 'mine.py' USING jython AS mine;
                REGISTER '$PIGKIT/udfs/eval.py' USING jython AS ev;
                a = LOAD '$INPUT' AS (n:int, t:chararray);
                b = FOREACH a GENERATE mine.loud(t), ev.sort_chars('cab'), (int) t, '$LABEL';
                STORE a INTO '$OUTPUT/plain';
                STORE b INTO '$OUTPUT/loud';
            """,
        }
    )
    before = project.files()
    params = ["-p", "INPUT=*.tsv", "-p", f"LABEL={AWKWARD}", "-p", "UNUSED=1"]
    done = project.pigkit("run", "job.pig", *params, PIGKIT_CACHE=awkward_cache, LC_ALL="C")
    assert done.returncode == 0, done.stderr
    assert done.stdout == (
        f"==> loud <==\nA\tabc\t\t{AWKWARD}\nB\tabc\t\t{AWKWARD}\n\n==> plain <==\n1\ta\n2\tb\n"
    )
    assert done.stderr.splitlines() == [
        "Job 1 of 1: a, b",
        "Warning: FIELD_DISCARDED_TYPE_CONVERSION_FAILED, 2 times",
    ]
    assert project.files() == before
    assert os.listdir(project.temporary) == [f"pigkit-{os.getuid()}"]  # the link to the cache


def test_a_shipped_job_runs_by_name(project):
    done = project.pigkit("run", "weather_summary")
    expected = Path(__file__).parents[1] / "triples" / "weather_summary" / "output"
    assert sorted(done.stdout.splitlines()) == sorted(expected.read_text().splitlines()), done.stderr


def test_a_later_run_needs_no_network_nor_a_host_name_that_resolves(project):
    offline = ["unshare", "--net", "--uts", "sh", "-c", 'hostname nameless && exec "$@"', "sh"]
    if not shutil.which("unshare") or subprocess.run([*offline, "true"], capture_output=True).returncode:
        pytest.skip("this user cannot take the network away")
    library.build()
    project.write({"job.pig": COPY})
    project.wrapper = offline
    done = project.pigkit("run", "job.pig")
    assert done.stdout == "1\ta\n2\tb\n", done.stderr


def test_on_tez_only_results_reach_stdout_and_a_failure_has_its_cause(project):
    project.write(
        {
            "u.py": RAISES,
            "job.pig": "SET tez.am.task.max.failed.attempts 1; REGISTER 'u.py' USING jython AS u;"
            "a = LOAD 'rows.tsv'; STORE a INTO 'copy';\ncat copy\n"
            "b = FOREACH a GENERATE u.f($0); STORE b INTO '$OUTPUT';",
        }
    )
    done = project.pigkit("run", "job.pig", "-x", "tez_local")
    assert (done.returncode, done.stdout) == (1, "1\ta\n2\tb\n")
    assert done.stderr.splitlines()[-6:-1] == ["Error: job.pig failed.", *TRACEBACK]


def test_embedded_python_shows_its_own_progress(project):
    project.write(
        {
            "loop.py": '''
import sys
from org.apache.pig.scripting import Pig
# The script's first round.
job = Pig.compile("""a = LOAD 'rows.tsv'; b = FOREACH a GENERATE '$X'; STORE b INTO '$OUTPUT';""")
job.bind({}).runSingle()
sys.stderr.write("round 1\\n")
'''
        }
    )
    done = project.pigkit("run", "loop.py", "-p", f"X={AWKWARD}")
    assert (done.returncode, done.stdout, done.stderr) == (0, f"{AWKWARD}\n" * 2, "round 1\n")


def test_a_failure_gives_the_cause_and_the_log_and_restores_what_it_was_to_replace(project):
    project.write(
        {
            "out/part-m-00000": "earlier\n",
            "u.py": RAISES,
            "job.pig": "REGISTER 'u.py' USING jython AS u; a = LOAD 'rows.tsv';"
            "b = FOREACH a GENERATE u.f($0); STORE b INTO '$OUTPUT';",
        }
    )
    before = project.files()
    done = project.pigkit("run", "job.pig", "-p", "OUTPUT=out", "--overwrite")
    *said, last = done.stderr.splitlines()
    assert (done.returncode, done.stdout) == (1, "")
    assert said == ["Job 1 of 1: a, b", "Error: job.pig failed.", *TRACEBACK]
    log = Path(last.removeprefix("Full log: "))
    assert "\tat org.apache.pig" in log.read_text()
    log.unlink()
    assert project.files() == before
    assert (project.folder / "out/part-m-00000").read_text() == "earlier\n"


def test_an_output_is_replaced_only_when_asked(project):
    project.write({"out/part-r-00007": "earlier\n", "job.pig": COPY, "params.txt": "OUTPUT = out\n"})
    refused = project.pigkit("run", "job.pig", "-m", "params.txt")
    assert refused.returncode == 1
    assert re.search(r"job.pig, line 1: Output directory .*out already exists\n.*--overwrite", refused.stderr)
    assert os.listdir(project.folder / "out") == ["part-r-00007"]

    done = project.pigkit("run", "job.pig", "-p", "OUTPUT=out", "--overwrite")
    assert (done.returncode, done.stdout) == (0, "")
    assert f"Stored 2 rows in {project.folder}/out" in done.stderr
    assert [path.read_text() for path in project.folder.glob("*out*/part-*")] == ["1\ta\n2\tb\n"]


@pytest.mark.parametrize("output", ["notes", "notes/diary.txt", ".", "link"])
def test_overwrite_spares_what_no_job_stored(project, monkeypatch, output):
    project.write({"notes/diary.txt": "dear", "notes/_SUCCESS": "", "stored/part-m-00000": ""})
    (project.folder / "link").symlink_to("stored")
    monkeypatch.chdir(project.folder)
    before = project.files()
    with (
        pytest.raises(PigkitError, match="does not look like one"),
        places.guarding(places.local_path(output), True),
    ):
        pass
    assert project.files() == before


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_an_interrupted_run_leaves_no_process_and_no_half_output(project, stop, status):
    process, children = project.start_endless_job()
    process.send_signal(stop)
    process.communicate(timeout=60)
    assert process.returncode == status
    assert children and psutil.wait_procs(children, timeout=10)[1] == []
    assert not (project.folder / "out").exists()
    assert os.listdir(project.temporary) == []


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["wether_summary"], "Did you mean 'weather_summary'?"),
        (["jbo.pig"], "Did you mean 'job.pig'?"),
        (["."], "is a folder"),
        (["job.pig", "-p", "OUTPUT"], "'OUTPUT' has no '='"),
        (["job.pig", "-p", "OUTPUT=a,b"], "would store somewhere else"),
        (["job.pig", "-p", "OUPUT=out"], "Did you mean 'OUTPUT'?"),
        (["job.pig", "--overwrite"], "--overwrite needs -p OUTPUT"),
        (["job.pig", "-x", "mapreduce", "--docker"], "cannot reach a cluster"),
    ],
)
def test_a_bad_command_line_is_explained(project, arguments, complaint):
    project.write({"job.pig": COPY})
    done = project.pigkit("run", *arguments)
    assert done.returncode != 0 and complaint in done.stderr and "Traceback" not in done.stderr


def test_pig_with_no_script_is_grunt(project):
    done = project.pigkit("pig", typing="a = LOAD 'rows.tsv'; DUMP a;\n")
    assert done.returncode == 0 and "grunt>" in done.stdout and "(1,a)\n(2,b)\n" in done.stdout


def test_every_store_is_printed_as_text(project):
    names = ["_rejects", "packed.bz2", "packed.gz"]
    stores = "".join(f"STORE a INTO '$OUTPUT/{name}';" for name in names)
    project.write({"job.pig": f"a = LOAD 'rows.tsv'; {stores}"})
    done = project.pigkit("run", "job.pig")
    assert done.stdout == "\n".join(f"==> {name} <==\n1\ta\n2\tb\n" for name in names), done.stderr
