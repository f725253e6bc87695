"""The local folder of one STORE, and the renames that put a new result in an old one's place."""

import contextlib
import json
import os
import shutil
from pathlib import Path

from pigunit_py.real_run.stores import record


class Refusal(Exception):
    """Fails the script, with this message."""


class Output:
    """The caller holds the folder's lock."""

    def __init__(self, folder: Path, record_file: Path) -> None:
        self.folder = folder
        self._record_file = record_file
        self._work = folder.with_name(f".pigkit-{folder.name}")  # LOAD skips a name that starts with a dot
        self._old = self._work / "old"
        # Gone if a pigkit with another cache, which cannot see our lock, has taken over the work folder.
        self._marker = self._work / os.urandom(8).hex()
        self._to_replace: record.Listing | None = None
        self._is_kept = False
        self._restore()  # after a power failure
        self.existed = os.path.lexists(folder)
        self.target = folder  # where the job writes
        self._new_parents = [parent for parent in folder.parents if not parent.exists()]

    def make_way(self, is_loaded_again: bool) -> None:
        """Lets the job store although the folder exists.

        The job writes into a hidden folder, so that the old result stays readable. But if the same plan
        loads the new result, its rows may hold their file's path, so then the old result is hidden instead.
        """
        self._to_replace = self._replaceable()
        self._work.mkdir()
        self._marker.touch()
        _copy_permissions(self.folder, self._work)
        if is_loaded_again:
            self.folder.rename(self._old)
        else:
            self.target = self._work / "new" / self.folder.name  # a suffix such as .gz asks for compression

    def finish(self, is_successful: bool) -> None:
        """Called when the launch has ended. Puts the new result in place and records it, if it is to stay."""
        if self._to_replace is not None and is_successful:
            self._replace()
        elif self.existed or not self.folder.is_dir():
            return
        self._is_kept = True
        self._record_file.write_text(json.dumps(record.listing(self.folder)))

    def tidy(self, was_launched: bool) -> None:
        """Removes what an unfinished job wrote, and puts back an old result that was not replaced."""
        has_hidden_old = self._marker.exists() and self._old.exists()
        is_half_written = not (self.existed or self._is_kept or (self.folder / "_SUCCESS").exists())
        if was_launched and (has_hidden_old or is_half_written):
            shutil.rmtree(self.folder, ignore_errors=True)
        if self._marker.exists():
            self._restore()
        for parent in self._new_parents:
            with contextlib.suppress(OSError):  # it is not empty
                parent.rmdir()

    def _replaceable(self) -> record.Listing:
        if self.folder.is_symlink() or not self.folder.is_dir():
            objection: str | None = "is a file or a link"
        elif Path.cwd().is_relative_to(self.folder):
            objection = "holds the working folder"
        elif not os.access(self.folder, os.W_OK):
            objection = "is read-only"
        elif not (objection := record.objection(present := record.listing(self.folder), self._record_file)):
            return present
        raise Refusal(
            f"--overwrite replaces only the unchanged result of one STORE, but {self.folder} {objection}. "
            "Remove it yourself, or store somewhere else."
        )

    def _replace(self) -> None:
        is_staged = self.target != self.folder
        old = self.folder if is_staged else self._old
        if not self._marker.exists() or record.listing(old) != self._to_replace:
            raise Refusal(f"Something else changed {self.folder} during this run, so it was not replaced.")
        if not self.target.is_dir():
            raise Refusal(f"The job wrote nothing for {self.folder}, so it was not replaced.")
        _copy_permissions(old, self.target)
        if is_staged:
            self.folder.rename(self._old)
            self.target.rename(self.folder)
        self._old.rename(self._work / "replaced")  # so that a half-deleted result is never put back

    def _restore(self) -> None:
        if self._old.exists():
            if os.path.lexists(self.folder):
                raise Refusal(
                    f"A run was stopped while it replaced {self.folder}. The earlier result is {self._old}. "
                    "Remove one of the two."
                )
            self._old.rename(self.folder)
        shutil.rmtree(self._work, ignore_errors=True)


def _copy_permissions(old: Path, new: Path) -> None:
    status = old.stat()
    for owner in (-1, status.st_uid):
        with contextlib.suppress(OSError):  # only root can give a folder to another user
            os.chown(new, owner, status.st_gid)
    shutil.copystat(old, new)  # the mode and any access control lists, but also the times
    os.utime(new)
