import os
import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import psutil
import pytest

from pigunit_py.commands.pig import _is_grunt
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


def test_on_tez_shipped_files_stay_only_results_reach_stdout_and_a_failure_has_its_cause(project):
    project.write(
        {
            "u.py": RAISES,
            "here.sh": "tr a A\n",
            "tools/there.sh": "tr b B\n",
            "copy/part-m-00000": "earlier\n",
            "job.pig": """
                REGISTER 'u.py' USING jython AS u;
                REGISTER mine.jar;
                DEFINE c `sh -c "sh here.sh | sh there.sh"` SHIP('here.sh', 'tools/there.sh');
                a = LOAD 'rows.tsv'; s = STREAM a THROUGH c; STORE s INTO 'copy';
                cat copy
                b = FOREACH a GENERATE u.f($0); STORE b INTO '$OUTPUT';
            """,
        }
    )
    zipfile.ZipFile(project.folder / "mine.jar", "w").close()
    before = project.files()
    done = project.pigkit("run", "job.pig", "-x", "tez_local", "--overwrite")
    assert (done.returncode, done.stdout) == (1, "1\tA\n2\tB\n"), done.stderr
    assert f" in {project.folder}/copy\n" in done.stderr
    assert done.stderr.splitlines()[-6:-1] == ["Error: job.pig failed.", *TRACEBACK]
    assert {name for name in project.files() ^ before if not name.startswith("copy/")} == set()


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


def test_a_failure_gives_the_cause_and_the_log_and_keeps_the_old_result(project):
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


def test_a_streaming_python_error_is_shown_and_leaves_no_logs(project):
    project.write(
        {
            "u.py": "from pig_util import outputSchema\n" + RAISES,
            "job.pig": "REGISTER 'u.py' USING streaming_python AS u; a = LOAD 'rows.tsv' AS (n:int);"
            "b = FOREACH a GENERATE u.f(n); STORE b INTO '$OUTPUT';",
        }
    )
    before = project.files()
    done = project.pigkit("run", "job.pig", PATH=f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    *_, first, frame, _, last, _ = done.stderr.splitlines()
    assert (first, last) == (TRACEBACK[0], TRACEBACK[-1]) and frame.endswith('u.py", line 4, in f'), (
        done.stderr
    )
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
        (["job.pig", "--overwrite", "-x", "mapreduce"], "in local or tez_local mode, not mapreduce"),
        (["job.pig", "-x", "mapreduce", "--docker"], "has no network"),
    ],
)
def test_a_bad_command_line_is_explained(project, arguments, complaint):
    project.write({"job.pig": COPY})
    done = project.pigkit("run", *arguments)
    assert done.returncode != 0 and complaint in done.stderr and "Traceback" not in done.stderr


def test_pig_takes_a_property_first_and_with_no_script_is_grunt(project):
    project.write({"start.pig": "REGISTER '$PIGKIT/pigkit.jar';\n"})
    typing = "run start.pig\na = LOAD 'rows.tsv'; DUMP a;\nset my.key\n"
    typing += "days = LOAD '$PIGKIT/scripts/samples/gsod' USING org.pigkit.Loader('loaders/gsod.py');"
    typing += "\nDESCRIBE days;\n"
    done = project.pigkit("pig", "-Dmy.key=mine", typing=typing)
    assert "days: {station: chararray" in done.stdout, done.stderr
    assert "my.key=mine" in done.stdout, done.stderr
    assert done.returncode == 0 and "grunt>" in done.stdout and "(1,a)\n(2,b)\n" in done.stdout


def test_stdout_holds_each_store_as_text_with_one_header_and_no_prints(project):
    names = ["_rejects", "packed.bz2", "packed.gz"]
    project.write(
        {
            "u.py": "print('loading')\n@outputSchema('n:int')\ndef f(n):\n    print('debug')\n    return 7\n",
            "job.pig": "REGISTER '$PIGKIT/pigkit.jar'; REGISTER 'u.py' USING jython AS u;"
            "a = LOAD 'rows.tsv' AS (n:int, t); b = FOREACH (GROUP a BY n PARALLEL 3) GENERATE u.f(group);"
            "STORE b INTO '$OUTPUT/table' USING org.pigkit.Storer('loaders/csv_file.py');"
            "STORE b INTO '$OUTPUT/thin' USING org.pigkit.Storer('loaders/csv_file.py', 'header=false');"
            + "".join(f"STORE a INTO '$OUTPUT/{name}';" for name in names),
        }
    )
    done = project.pigkit("run", "job.pig")
    expected = {**dict.fromkeys(names, "1\ta\n2\tb\n"), "table": "n\n7\n7\n", "thin": "7\n7\n"}
    assert done.stdout == "\n".join(f"==> {name} <==\n{rows}" for name, rows in expected.items()), done.stderr
    assert "loading\n" in done.stderr and done.stderr.count("debug\n") == 2


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("arguments", [["--help"], ["run", "job.pig"]])
def test_a_full_stdout_gives_a_message(project, arguments):
    project.write({"job.pig": "a = LOAD 'rows.tsv'; DUMP a;"})
    with open("/dev/full", "w") as full:
        done = project.pigkit(*arguments, stdout=full)
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert done.stderr.endswith("No space left on device.\n")


def test_a_closed_stdout_or_a_folder_that_cannot_be_made_gives_a_message(project):
    done = project.pigkit("new", "rows.tsv/triple")
    assert done.returncode == 1 and done.stderr.startswith("Error: ") and "rows.tsv" in done.stderr
    project.wrapper = ["sh", "-c", 'exec "$@" >&-', "sh"]
    assert project.pigkit("run", "word_count").stderr == "Error: stdout is closed.\n"


@pytest.mark.parametrize("words", ["job.pig", "-x local -f job.pig", "-Da=b -e pwd", "-version", "-p"])
def test_only_grunt_is_given_the_library(words):
    assert not _is_grunt(tuple(words.split()))
    assert _is_grunt(("-Da=b", "-x", "tez_local", "-param", "A=b", "-v"))
