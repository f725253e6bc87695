"""Turns Pig's stderr into a plain log, and a few lines of progress."""

import re
import time
from collections import deque
from collections.abc import Callable, Iterable
from typing import TextIO

from pigunit_py.real_run.stores.guard import PIGS_OWN_FILE
from pigunit_py.script.failure import MAX_LINES, RECORD
from pigunit_py.script.locations import without_file_scheme

# A log record can have several lines, and scripts print to the same stream, so each record is put between
# two control characters.
# Pig replaces the root logger's appenders, so ours is on `org`.
_START, _END = "\x02", "\x03"
LOG_PATTERN = f"{_START}%d [%t] %-5p %c - %m%n%throwable{_END}%n"
LOG4J_PROPERTIES = f"""
log4j.logger.org=INFO, stderr
log4j.additivity.org=false
log4j.appender.stderr=org.apache.log4j.ConsoleAppender
log4j.appender.stderr.target=System.err
log4j.appender.stderr.encoding=UTF-8
log4j.appender.stderr.layout=org.apache.log4j.EnhancedPatternLayout
log4j.appender.stderr.layout.ConversionPattern={LOG_PATTERN}
"""

_NOISE = re.compile(r"Details (also )?at logfile|WARNING: |SLF4J|log4j:|\*sys-package-mgr\*|\s*$")
# In local mode, Tez prints these outside its log.
_TEZ_CHATTER = re.compile(
    r"[-\d]{10} [:\d]{8} (\w+ Dag: dag_|\w+ [a-z ]+ task attempt: attempt_|Shutting down Tez session)"
)
_STREAM_BANNER = re.compile(
    r"=====|(Command|Start time|End time|Input-split|Exit code|(In|Out)put (records|bytes)): |PigSplit "
)
_HIDDEN_FOLDER = re.compile(r"\.pigkit-[^/]+/new/")  # where a job writes under --overwrite
_OF_USERS_CODE = re.compile(r"^org\.pigkit\.|\.PigHadoopLogger$")  # where warn() and skipped records go
_SECONDS_BETWEEN_PERCENTAGES = 10


class Progress:
    def __init__(
        self, say: Callable[[str], object], *, each_job: bool, scratch: str, quiet_seconds: float = 0
    ) -> None:
        """A run that ends within `quiet_seconds` names none of its jobs."""
        self._say = say
        self._quiet_until = time.monotonic() + quiet_seconds
        self._job_to_announce: str | None = None
        self._record: list[str] | None = None
        self._each_job = each_job
        self._scratch = scratch
        self._jobs = self._job = 0
        self._next_percentage = time.monotonic() + _SECONDS_BETWEEN_PERCENTAGES
        self._stream_stderr: deque[str] | None = None

    def follow(self, stderr: Iterable[bytes], logs: Iterable[TextIO]) -> None:
        """Reads whole lines of Pig's stderr, and copies them to `logs`. It may be called again with more."""
        for raw in stderr:
            before, start, line = raw.decode(errors="replace").rpartition(_START)
            for log in logs if line != f"{_END}\n" else ():
                log.write(f"{before}\n{line}" if before else line)
            if start:
                self._record = [line]
            elif self._record is None:
                self._printed(line.rstrip("\n"))
            elif line.startswith(_END):
                self._logged("".join(self._record))
                self._record = None
            else:
                self._record.append(line)
        self._announce_job()

    def _announce_job(self) -> None:
        if self._job_to_announce and time.monotonic() >= self._quiet_until:
            self._tell(self._job_to_announce)
            self._job_to_announce = None

    def _printed(self, line: str) -> None:
        if _NOISE.match(line) or _TEZ_CHATTER.match(line) or RECORD.match(line):
            return
        # Pig wraps each STREAM command's stderr in banners. If the command fails, the cause quotes it.
        if line.startswith("===== Task Information Header"):
            self._stream_stderr = deque(maxlen=MAX_LINES)
        elif self._stream_stderr is not None and line.startswith("Exit code: "):
            for said in self._stream_stderr if line == "Exit code: 0" else ():
                self._tell(said)
            self._stream_stderr = None
        elif not _STREAM_BANNER.match(line):
            (self._tell if self._stream_stderr is None else self._stream_stderr.append)(line)

    def _logged(self, text: str) -> None:
        record = RECORD.match(text)
        if not record:
            return
        message = record["message"]
        if warning := re.fullmatch(r"Encountered Warning (\w+) (\d+) time\(s\)\.", message):
            self._tell(f"Warning: {warning[1]}, {_count(warning[2], 'time')}")
        elif record["level"] == "WARN" and _OF_USERS_CODE.search(record["logger"]):
            self._tell(f"Warning: {message}")
        elif self._each_job:
            self._job_news(message, text)

    def _job_news(self, message: str, text: str) -> None:
        if plan := re.fullmatch(r"MR plan size after optimization: (\d+)", message):
            self._jobs, self._job = int(plan[1]), 0
        elif aliases := re.fullmatch(r"Processing aliases (.*)", message):
            self._job += 1
            named = [alias for alias in aliases[1].split(",") if alias[:1].isalpha()]  # not Pig's own, as 1-5
            self._job_to_announce = f"Job {self._job} of {max(self._job, self._jobs)}: {', '.join(named)}"
            self._announce_job()
        elif re.fullmatch(r"[1-9]\d?% complete", message) and time.monotonic() > self._next_percentage:
            self._tell(message)
        for rows, location in re.findall(r'^Successfully stored (\d+) records.* in: "(.*)"$', text, re.M):
            if self._scratch not in location and not PIGS_OWN_FILE.search(location):
                self._tell(
                    f"Stored {_count(rows, 'row')} in {_HIDDEN_FOLDER.sub('', without_file_scheme(location))}"
                )

    def _tell(self, line: str) -> None:
        self._say(line)
        self._next_percentage = time.monotonic() + _SECONDS_BETWEEN_PERCENTAGES


def _count(number: str, noun: str) -> str:
    return f"{int(number):,} {noun}{'' if number == '1' else 's'}"
