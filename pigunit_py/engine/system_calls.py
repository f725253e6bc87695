"""Shows each path that the JVM, or a process below it, is about to use, in time to copy it or refuse.

This is Linux's seccomp_unotify(2). It stops mistakes, not malice. Landlock could only refuse: it gives no
chance to make a copy, and does not say what was read.
"""

import contextlib
import ctypes
import errno
import fcntl
import os
import select
import socket
import struct
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from pigkit.worker.sandbox import CREATE, LOOK, READ, REMOVE, WRITE, use_of_open

_MACHINES = {"x86_64": (0, 0xC000003E, 317), "aarch64": (1, 0xC00000B7, 277)}  # column, AUDIT_ARCH, seccomp()
# For each use, the calls as NUMBER_ON_X86_64/NUMBER_ON_ARM64/ARGUMENTS. Of the arguments, p is a path, d is
# the descriptor of the folder that it starts from, f is open()'s flags, u is unlinkat()'s, and m is a mode.
_CALLS = {
    READ: "2//pf 257/56/dpf 59/221/p",  # open, openat, execve
    LOOK: "4//p 6//p 21//p 262/79/dp 269/48/dp 332/291/dp 439/439/dp",  # stat, access and their variants
    CREATE: "83//p 258/34/dp 133//p 259/33/dp 88//-p 266/36/-dp",  # mkdir, mknod, symlink
    REMOVE: "87//p 263/35/dpu 82//pp 264/38/dpdp 316/276/dpdp",  # unlink, rename
    WRITE: "85//p 76/45/p 84//p 86//pp 265/37/dpdp "  # creat, truncate, rmdir, link
    "90//pm 268/53/dpm 452/452/dpm 92//p 260/54/dp 132//p 235//p 261//dp 280/88/dp",  # chmod, chown, utime
}
_UNSUPPORTED = (425, 437)  # io_uring and openat2 would get past us. Programs expect that they may be absent
_LOAD, _IF_EQUAL, _RETURN = 0x20, 0x15, 0x06  # instructions of classic BPF
_ALLOW, _NOTIFY, _FAIL = 0x7FFF0000, 0x7FC00000, 0x50000
_FLAGS = 0b11100  # SPEC_ALLOW and NEW_LISTENER; TSYNC_ESRCH makes a kernel older than 5.7 refuse
_RECEIVE, _SEND, _SET_FLAGS = 0xC0502100, 0xC0182101, 0x40082104
_NO_NEW_PRIVILEGES, _AT_FDCWD, _AT_REMOVEDIR = 38, -100, 0x200
_NOTIFICATION = struct.Struct("=QI4xi12x6q")  # its id, the thread, the call and its arguments
_RESPONSE = struct.Struct("=Q8xiI")  # the id, minus an errno, and whether the call goes ahead


def is_available() -> bool:
    """Whether this is a known machine, whose Yama lets a process read the memory of those that it starts."""
    yama = Path("/proc/sys/kernel/yama/ptrace_scope")
    is_known = sys.platform == "linux" and os.uname().machine in _MACHINES
    return is_known and not (yama.exists() and int(yama.read_text()) > 1)


class Supervisor:
    """Serves one process, which is started with `install` as Popen's `preexec_fn`."""

    def __init__(self, allows: Callable[[str, str], bool], sees_looks: bool) -> None:
        """`allows` gets an absolute path and its use, on another thread. To see each LOOK takes time."""
        self.is_active = False
        self._allows = allows
        column, self._architecture, self._seccomp = _MACHINES[os.uname().machine]
        uses = [use for use in _CALLS if sees_looks or use != LOOK]
        rows = [(use, call.split("/")) for use in uses for call in _CALLS[use].split()]
        self._calls = {int(row[column]): (use, row[2]) for use, row in rows if row[column]}
        self._libc = ctypes.CDLL(None)
        ours, self._theirs = socket.socketpair()
        threading.Thread(target=self._serve, args=[ours], daemon=True).start()

    def install(self) -> None:
        """Runs in the new process. If the kernel refuses the filter, the process goes without."""
        verdicts = dict.fromkeys(self._calls, _NOTIFY) | dict.fromkeys(_UNSUPPORTED, _FAIL | errno.ENOSYS)
        steps = [(_LOAD, 0, 0, 4), (_IF_EQUAL, 1, 0, self._architecture), (_RETURN, 0, 0, _ALLOW)]
        steps.append((_LOAD, 0, 0, 0))  # the call's number
        for number, verdict in verdicts.items():
            steps += [(_IF_EQUAL, 0, 1, number), (_RETURN, 0, 0, verdict)]
        steps.append((_RETURN, 0, 0, _ALLOW))
        code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
        program = struct.pack("HP", len(steps), ctypes.addressof(code))
        self._libc.prctl(*map(ctypes.c_long, (_NO_NEW_PRIVILEGES, 1, 0, 0, 0)))
        listener = self._libc.syscall(*map(ctypes.c_long, (self._seccomp, 1, _FLAGS)), program)
        socket.send_fds(self._theirs, [b"."], [listener] if listener >= 0 else [])

    def _serve(self, ours: socket.socket) -> None:
        with ours, self._theirs:
            received = socket.recv_fds(ours, 1, 1)[1]
        for descriptor in received:
            self.is_active = True
            with open(descriptor, "rb", buffering=0) as listener:
                with contextlib.suppress(OSError):  # since Linux 6.6, this makes each answer much quicker
                    fcntl.ioctl(listener, _SET_FLAGS, 1)
                waiting = select.poll()
                waiting.register(listener, select.POLLIN)
                while not waiting.poll()[0][1] & select.POLLHUP:  # until the last process has ended
                    with contextlib.suppress(FileNotFoundError, InterruptedError):  # the caller gave up
                        self._answer(descriptor)

    def _answer(self, listener: int) -> None:
        notification = fcntl.ioctl(listener, _RECEIVE, bytes(_NOTIFICATION.size))
        identity, thread, call, *arguments = _NOTIFICATION.unpack(notification)
        error = 0
        try:
            for path, use in _uses(thread, *self._calls[call], arguments):
                if not self._allows(path, use):
                    error = errno.EROFS
        except OSError as failure:  # such as a full disk, while a copy was made
            error = failure.errno or errno.EIO
        fcntl.ioctl(listener, _SEND, _RESPONSE.pack(identity, -error, not error))


def _uses(thread: int, use: str, letters: str, arguments: Sequence[int]) -> Iterator[tuple[str, str]]:
    named = dict(zip(letters, arguments))
    if "f" in named:
        use = use_of_open(named["f"])
    elif named.get("u", 0) & _AT_REMOVEDIR:
        use = WRITE  # as for rmdir, a link must first become a folder
    folder = _AT_FDCWD
    for letter, argument in zip(letters, arguments):
        if letter == "d":
            folder = ctypes.c_int(argument).value
        elif letter == "p" and (path := _path_at(thread, argument, folder)):
            # Pig makes each STREAM command executable, and most are so already.
            changes_nothing = "m" in named and (os.stat(path).st_mode ^ named["m"]) & 0o7777 == 0
            if not changes_nothing:
                yield path, use


def _path_at(thread: int, address: int, folder: int) -> str:
    """Empty if the call names no path, or the process keeps its memory secret, as ssh-agent does."""
    try:
        memory = os.open(f"/proc/{thread}/mem", os.O_RDONLY)
    except PermissionError:
        return ""
    try:
        path = os.fsdecode(os.pread(memory, 4096, address).partition(b"\0")[0]) if address else ""
    finally:
        os.close(memory)
    if not path or path.startswith("/"):
        return path
    return os.readlink(f"/proc/{thread}/{'cwd' if folder == _AT_FDCWD else f'fd/{folder}'}") + "/" + path
