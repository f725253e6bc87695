"""Files that a function reads, such as a model, and that travel with it to the tasks."""

from __future__ import annotations

import os
import sys

from pigkit.failures import PlainError

# Where each file lies, by the module that asked for it and the name that it gave.
found: dict[str, str] = {}
# Whether Pig has planned the job, so that only the files in `found` have come along.
is_in_task = False


def data_file(name: str | os.PathLike[str]) -> str:
    """The path at which to read a file that lies beside the calling file, or else in the working folder.

    Call it at the top level of the file, or in an aggregate's `__init__`. Those run while Pig plans the job,
    which is when it learns what to send to a cluster.
    """
    caller = sys._getframe(1).f_globals
    name = os.fspath(name)
    folder = os.path.dirname(caller.get("__file__", ""))
    # A task may keep the calling file in another folder, so a path built from __file__ differs there.
    key = f"{caller.get('__name__')} {name.removeprefix(folder + os.sep) if folder else name}"
    if is_in_task:
        if key not in found:
            raise PlainError(
                f"data_file('{name}') was first called in a task, which is too late to send the file to a"
                " cluster. Call it at the top level of the file"
            )
        return found[key]
    places = list(dict.fromkeys(os.path.abspath(os.path.join(each, name)) for each in (folder, "")))
    path = next(filter(os.path.exists, places), None)
    if path is None:
        raise PlainError(f"data_file('{name}'): there is no {' and no '.join(places)}")
    if os.path.isdir(path):
        raise PlainError(f"data_file('{name}') is a folder. Name each file in it, or an archive of it")
    found[key] = path
    return path
