"""Keeps a test from changing the project. Nothing here runs outside tests.

A test's working folder holds links to the project's files. Just before a change goes through such a link, a
copy takes the link's place. A change that reaches the project in any other way is refused.

The engine applies this to every system call where it can. A worker also applies it to what Python announces,
which works on every platform. So the state is in files of the scratch folder, with NUL after each path.
"""

from __future__ import annotations

import errno
import os
import sys

from pigkit.type_names import Any

# How a path is used. LOOK only asks about it, and UPDATE opens it to read and perhaps to write.
LOOK, READ, CREATE, REMOVE, UPDATE, WRITE = "look", "read", "create", "remove", "update", "write"
WORKING = "pigkit-cwd"
PROJECT = "project"  # the folders and files to protect
CHANGED = "changed"  # the absolute paths whose changes only Pig sees. Overlay.java writes this
REFUSED, STALE = "refused", "stale"  # what the test tried to change, and to read, in vain

# For each of Python's audit events, its use and how many of its first arguments are paths.
_EVENTS = {
    "open": (READ, 1),
    "os.mkdir": (CREATE, 1),
    "os.remove": (REMOVE, 1),
    "os.rename": (REMOVE, 2),
    "sqlite3.connect": (UPDATE, 1),  # SQLite follows links itself, before it opens anything
    **dict.fromkeys(["os.rmdir", "os.chmod", "os.utime", "os.truncate", "shutil.rmtree"], (WRITE, 1)),
}


def use_of_open(flags: int) -> str:
    if flags & (os.O_WRONLY | os.O_TRUNC | os.O_APPEND):
        return WRITE
    return UPDATE if flags & (os.O_RDWR | os.O_CREAT) else READ


class Guard:
    def __init__(self, scratch: str) -> None:
        self._scratch = scratch
        self._top = f"{scratch}/{WORKING}"

    def start(self, *project: str) -> None:
        """Forgets the last test."""
        for name in filter(self.recorded, (PROJECT, CHANGED, REFUSED, STALE)):
            os.unlink(f"{self._scratch}/{name}")
        self._record(PROJECT, *project)

    def allows(self, path: str, use: str) -> bool:
        """Makes any copies that this use of the absolute path needs."""
        if use == LOOK or (use == READ and path.startswith(self._scratch)):
            return True
        if use == READ:
            is_stale = _is_in(path, self.recorded(CHANGED)) and os.path.exists(path)
            return self._refuse(STALE, path) if is_stale else True
        if _is_in(path, [self._top]):
            self._replace_links(path, use)
        real = target(path, use)
        if _is_in(real, [self._scratch]) or not self._is_protected(path, real):
            return True
        exists = os.path.lexists(real)
        if (use, exists) in ((CREATE, True), (REMOVE, False)):  # it fails anyway
            return True
        # SQLite, for one, asks to update a file that it will only read, and manages without.
        return False if use == UPDATE and exists else self._refuse(REFUSED, real)

    def recorded(self, name: str) -> list[str]:
        if not os.access(f"{self._scratch}/{name}", os.F_OK):
            return []
        with open(f"{self._scratch}/{name}", "rb") as file:
            return os.fsdecode(file.read()).split("\0")[:-1]

    def _record(self, name: str, *paths: str) -> None:
        with open(f"{self._scratch}/{name}", "ab") as file:
            file.write(os.fsencode("".join(f"{path}\0" for path in paths)))

    def _refuse(self, reason: str, path: str) -> bool:
        self._record(reason, path)
        return False

    def _is_protected(self, path: str, real: str) -> bool:
        """Compiled Python and coverage.py's data are not, nor is a temporary folder in the project."""
        is_by_product = "/__pycache__/" in f"{real}/" or f"{os.path.basename(real)}.".startswith(".coverage.")
        if is_by_product or (_is_in(path, ["/dev", "/proc"]) and not _is_in(path, ["/dev/shm"])):
            return False
        project, temporary = self.recorded(PROJECT), os.path.dirname(self._scratch)
        if _is_in(real, [temporary]):
            project = [folder for folder in project if _is_in(folder, [temporary])]
        return _is_in(real, project) or _is_in(os.path.normpath(path), project)

    def _replace_links(self, path: str, use: str) -> None:
        here = self._top
        *folders, last = path[len(here) :].rstrip("/").split("/")
        for name in folders:
            here = os.path.normpath(f"{here}/{name}")
            self._replace_link(here)
        # CREATE and REMOVE act on the link itself. But `mkdir -p` goes on to enter each folder that it names.
        if use != REMOVE and (use != CREATE or os.path.isdir(path)):
            self._replace_link(f"{here}/{last}")

    def _replace_link(self, link: str) -> None:
        """A file becomes a copy, and a folder becomes a folder of links."""
        if not (os.path.islink(link) and _is_in(link, [self._top])):
            return
        original = os.path.realpath(link)
        if _is_in(original, [self._scratch]):  # the test made this link
            return
        if os.path.isdir(original):
            names = os.listdir(original)
            os.unlink(link)
            os.mkdir(link)
            for name in names:
                os.symlink(f"{original}/{name}", f"{link}/{name}")
        elif os.path.isfile(original):
            import shutil  # slow to import, and seldom needed

            os.replace(shutil.copy2(original, f"{link}.pigkit-copy"), link)


def target(path: str, use: str) -> str:
    """The real path of what this use would change."""
    if use not in (CREATE, REMOVE):
        return os.path.realpath(path)
    folder, name = os.path.split(path.rstrip("/"))
    return os.path.join(os.path.realpath(folder), name)


def _is_in(path: str, folders: list[str]) -> bool:
    return any(f"{path}/".startswith(folder.rstrip("/") + "/") for folder in folders)


def guard_this_process(scratch: str) -> None:
    guard = Guard(scratch)

    def on_event(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _EVENTS:
            return
        use, count = _EVENTS[event]
        use = use_of_open(arguments[2]) if event == "open" else use
        for name in arguments[:count]:
            if not isinstance(name, int):  # a descriptor was checked when it was opened
                path = os.path.join("" if os.path.isabs(name) else os.getcwd(), os.fsdecode(name))
                if not guard.allows(path, use) and event != "sqlite3.connect":
                    raise OSError(errno.EROFS, os.strerror(errno.EROFS), path)

    sys.addaudithook(on_event)
