import os
import signal


def kill_once(folder, name, pid):
    """Kills a process if no task has yet left the mark `name` in the folder. With no folder, does nothing."""
    if folder:
        try:
            os.mkdir(os.path.join(folder, name))
        except FileExistsError:
            return
        os.kill(pid, signal.SIGKILL)
