import os
import time

from pigunit_py.runtime import archive, cache, launcher, library


def test_the_first_job_leaves_an_archive_that_serves_any_library(tmp_path, monkeypatch):
    pig = launcher.choose(docker=False)
    class_path, library_folder = pig.class_path(), library.build()
    monkeypatch.setattr(pig, "class_path", lambda: class_path)
    monkeypatch.setenv("PIGKIT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PIGKIT_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1")
    (tmp_path / "in").write_text("b\na\nb\n")

    def run(script, library_folder, *more_options):
        with (
            archive.java_options(pig, [], tmp_path) as options,
            open(tmp_path / "stdout", "wb") as stdout,
            pig.start(
                launcher.PIG_MAIN,
                ["-x", "local", "-e", script],
                cwd=tmp_path,
                java_options=[*options, *more_options],
                temporary=tmp_path,
                library_folder=library_folder,
                stdout=stdout,
            ) as process,
        ):
            assert process.wait() == 0
        return (tmp_path / "stdout").read_text()

    def kept(pattern):
        return list(cache.root().glob(f"archives/{pattern}"))

    job = "SET opt.fetch false; a = LOAD 'in'; b = FILTER a BY $0 == 'a'; DUMP b;"  # it has no reducer
    assert run("a = LOAD 'in';", library_folder) == ""
    assert kept("*") == []  # that was no job
    assert run(job, library_folder) == "(a)\n"
    deadline = time.monotonic() + 300
    while not kept("*.jsa") and time.monotonic() < deadline:
        time.sleep(0.1)
    (built,) = kept("*.jsa")

    (tmp_path / "launch.jar").write_bytes((library_folder / "launch.jar").read_bytes())
    assert run(job, tmp_path, "-Xlog:class+load:file=loaded") == "(a)\n"
    loaded = (tmp_path / "loaded").read_text()
    assert "org.apache.pig.PigServer source: shared objects file" in loaded
    assert "org.antlr.runtime.Lexer source: shared objects file" in loaded  # compiled for an old Java

    monkeypatch.setattr(archive, "_start_building", lambda *task: rebuilding.append(task))
    rebuilding = []
    built.chmod(0o644)
    os.truncate(built, 1000)
    with archive.java_options(pig, [], tmp_path) as options:
        assert options == []
    assert len(rebuilding) == 1
