import contextlib

from pigunit_py.watch.changes import Changes


def test_a_save_that_a_look_found_is_not_reported_again(tmp_path):
    read, other = tmp_path / "read", tmp_path / "other"
    read.write_text("1")
    with contextlib.closing(Changes()) as changes:
        changes.watch_project(tmp_path)
        changes.watch(str(read))
        read.write_text("22")
        assert changes._look() == {str(read)}
        other.write_text("3")
        assert changes.wait() == {str(other)}
