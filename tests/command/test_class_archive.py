from pathlib import Path

from pigunit_py.runtime import archive, cache, launcher


def test_only_a_run_with_a_job_leaves_a_list_of_classes(tmp_path, monkeypatch):
    pig = launcher.choose(docker=False)
    class_path = pig.class_path()
    monkeypatch.setattr(pig, "class_path", lambda: class_path)
    monkeypatch.setenv("PIGKIT_CACHE", str(tmp_path / "cache"))
    (tmp_path / "in").write_text("b\na\nb\n")

    def run(script):
        with (
            archive.java_options(pig, [], tmp_path) as options,
            open(tmp_path / "stdout", "wb") as stdout,
            pig.start(
                launcher.PIG_MAIN,
                ["-x", "local", "-e", script],
                cwd=tmp_path,
                java_options=options,
                temporary=tmp_path,
                library_folder=tmp_path,
                stdout=stdout,
            ) as process,
        ):
            assert process.wait() == 0
        kept = sorted(Path(path.stem).suffix for path in Path(cache.root(), "archives").glob("*.record"))
        return (tmp_path / "stdout").read_text(), kept

    job = "a = LOAD 'in'; b = DISTINCT a; DUMP b;"
    assert run("a = LOAD 'in';") == ("", [])
    assert run(job) == ("(a)\n(b)\n", [".classes"])
    assert run(job) == ("(a)\n(b)\n", [".classes", ".jsa"])
