"""Sets up the namespaces: boot.py JAVA_HOME MOUNT_POINT HIDDEN_FOLDER... -- COMMAND..."""

import fcntl
import os
import socket
import struct
import subprocess
import sys

SIOCSIFFLAGS, IFF_UP = 0x8914, 1

dashes = sys.argv.index("--")
java_home, mount_point, *hidden = sys.argv[1:dashes]
command = sys.argv[dashes + 1 :]

socket.sethostname("localhost")
with socket.socket() as handle:
    fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
subprocess.run(["mount", "--bind", java_home, mount_point], check=True)  # it may lie in a hidden folder
for folder in hidden:
    if os.path.isdir(folder):
        subprocess.run(["mount", "-t", "tmpfs", "none", folder], check=True)
os.execv(command[0], command)
