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
from collections.abc import Callable, Sequence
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
_PATH_MAX, _ONE = 4096, ctypes.c_long(1)
_NOTIFICATION = struct.Struct("=QI4xi12x6q")  # its id, the thread, the call and its arguments
_RESPONSE = struct.Struct("=Q8xiI")  # the id, minus an errno, and whether the call goes ahead


def is_available() -> bool:
    """Whether this is a known machine, whose Yama lets a process read the memory of those that it starts."""
    yama = Path("/proc/sys/kernel/yama/ptrace_scope")
    is_known = sys.platform == "linux" and os.uname().machine in _MACHINES
    return is_known and not (yama.exists() and int(yama.read_text()) > 1)


class Supervisor:
    """Serves one process, which is started with `install` as Popen's `preexec_fn`."""

    def __init__(
        self, allows: Callable[[str, str], bool], minds_reads: Callable[[], bool], sees_looks: bool
    ) -> None:
        """`allows` gets an absolute path and its use, on another thread. It may be spared READs and LOOKs."""
        self.is_active = False
        self._allows, self._minds_reads = allows, minds_reads
        self._text = ctypes.create_string_buffer(_PATH_MAX)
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
        for listener in received:
            probe = ctypes.create_string_buffer(b"readable")  # a container may forbid process_vm_readv
            self.is_active = bool(self._text_at(os.getpid(), ctypes.addressof(probe)))
            with open(listener, "rb", buffering=0):
                with contextlib.suppress(OSError):  # since Linux 6.6, this makes each answer much quicker
                    fcntl.ioctl(listener, _SET_FLAGS, 1)
                waiting = select.poll()
                waiting.register(listener, select.POLLIN)
                while not waiting.poll()[0][1] & select.POLLHUP:  # until the last process has ended
                    with contextlib.suppress(FileNotFoundError, InterruptedError):  # the caller gave up
                        while True:  # before Linux 6.11, this waits for ever after the last call
                            self._answer(listener)

    def _answer(self, listener: int) -> None:
        notification = fcntl.ioctl(listener, _RECEIVE, bytes(_NOTIFICATION.size))
        identity, thread, call, *arguments = _NOTIFICATION.unpack(notification)
        use, letters = self._calls[call]
        if "f" in letters:
            use = use_of_open(arguments[letters.index("f")])
        elif "u" in letters and arguments[letters.index("u")] & _AT_REMOVEDIR:
            use = WRITE  # as for rmdir, a link must first become a folder
        try:
            paths = self._paths(thread, letters, arguments) if use != READ or self._minds_reads() else []
            error = 0 if all(self._allows(path, use) for path in paths) else errno.EROFS
        except OSError as failure:  # such as a full disk, while a copy was made
            error = failure.errno or errno.EIO
        fcntl.ioctl(listener, _SEND, _RESPONSE.pack(identity, -error, not error))

    def _paths(self, thread: int, letters: str, arguments: Sequence[int]) -> list[str]:
        paths, start = [], "cwd"
        for letter, argument in zip(letters, arguments):
            if letter == "d":
                folder = ctypes.c_int(argument).value
                start = "cwd" if folder == _AT_FDCWD else f"fd/{folder}"
            elif letter == "p" and (path := self._text_at(thread, argument)):
                paths.append(path if path[0] == "/" else os.readlink(f"/proc/{thread}/{start}") + "/" + path)
            elif letter == "m":  # Pig makes each STREAM command executable, and most are so already
                paths = [path for path in paths if (os.stat(path).st_mode ^ argument) & 0o7777]
        return paths

    def _text_at(self, thread: int, address: int) -> str:
        """Empty for a null pointer, or if the process keeps its memory secret, as ssh-agent does."""
        local, remote = (struct.pack("qq", at, _PATH_MAX) for at in (ctypes.addressof(self._text), address))
        size = self._libc.process_vm_readv(thread, local, _ONE, remote, _ONE, None)
        return os.fsdecode(self._text.value) if size > 0 else ""
