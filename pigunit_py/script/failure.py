"""Finds the cause of a failure in Pig's and Hadoop's log."""

import itertools
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pigunit_py.script import missing_jars

MAX_LINES = 20
MAX_LINE_LENGTH = 600

# log4j's `%d [%t] %-5p %c - %m%n`
RECORD = re.compile(r"\d{4}-\d\d-\d\d [\d:,]+ \[.*?\] (?P<level>[A-Z]+) +(?P<logger>\S+) +- (?P<message>.*)")

_FRAME = re.compile(r"\t+(?:at (?:\S+/)?(\S+\(.*\))|\.\.\. \d+ more)\s*")
_CLASS = r"(?:[a-z]\w*\.)+[\w$]*(?:Exception|Error)"
_TRACE_START = re.compile(rf'(?:Exception in thread ".*?" )?((?:{_CLASS}(?::|$)|Traceback \().*)')
_PYTHON = re.compile(r'Traceback \(most recent call last\):|^ *File ".*", line \d+', re.MULTILINE)
_LOCATION = re.compile(r"<(?:file (.*?), )?line (\d+)(?:, column \d+)?> *")
# Wrappers whose names tell a user nothing.
_WRAPPER = re.compile(
    r"(?:org\.(?:apache\.pig|apache\.hadoop|pigkit)\.[\w.$]*(?:Exception|Error)"
    r"|java\.io\.(?:IO|FileNotFound)Exception|java\.lang\.(?:Runtime)?Exception): "
    r"|ERROR \d+: |Failed to generate logical plan\. Nested exception: |Failed to parse: "
    r"|Pig script failed to (?:parse|validate): |\(Name: \w+ Type: \w+ Uid: \w+\)"
)
# Messages that say that a job failed, but not why.
_VAGUE = re.compile(
    r"hadoop does not return any error message|Job terminated with anomalous status|Job in state DEFINE"
    r"|map reduce job\(s\) failed|Job failed!"
)
_TASK_LOGGERS = ("LocalJobRunner", "ControlledJob", "Launcher")
# The text that Tez puts before a task's exception.
_TEZ_ATTEMPT = re.compile(r".*?TaskAttempt \d+ failed, info=\[(?:.*?attempt_\w+:|Error: )", re.DOTALL)
# Python 3 words these errors differently.
_JYTHON_REFUSES = (
    r"SyntaxError: (?:\(.)?(?:no viable alternative|(?:mismatched|extraneous) input|missing \w+ at"
    r"|future feature|Non-ASCII character)"
    r"|ImportError: (?:No module named|cannot import name) \w"
)
_ADVICE = {
    r"Could not resolve org\.pigkit\.(Udf|Aggregate|Accumulate|Loader|Storer)\b": (
        "Start the script with: REGISTER '$PIGKIT/pigkit.jar';"
    ),
    r"Operator\.hashCode\(|this\.mKey": "Pig 0.17 needs Java 8 for this script. Set PIGKIT_JAVA_HOME to one.",
    r"Setting a Security Manager is not supported": (
        "Pig's NATIVE and MAPREDUCE statements cannot run on Java 24 or later. "
        "Set PIGKIT_JAVA_HOME to a Java 17 or older."
    ),
    r"Block compressor is not supported": "Without the native LZO, SET pig.tmpfilecompression.codec gz.",
    _JYTHON_REFUSES: (
        "If this is Python 3: Pig runs the file on Jython, which is Python 2.7 without pip's packages. "
        "Register it USING python3, or DEFINE it with org.pigkit.python3.Udf."
    ),
    r'^Encountered .*"\\ufeff': "The file starts with a byte order mark. Save it as UTF-8 without one.",
    r"^Lexical error .*<EOF>": "The last statement lacks its ';', or a quote or bracket is never closed.",
}
# The ways in which a message quotes the user's own code. Group 1 is the quotation.
_QUOTATIONS = (
    r'((?:^ *(?:File ".*", line \d+.*|\.\.\. \d+ more lines \.\.\.)(?:\n    .*)*\n?)+)',  # Python's frames
    r"(?:at or near|at input|(?:mismatched|extraneous) input|missing \S+ at) ('.*?)(?= expecting \S+$|$)",
    r'Encountered:? ("[\s\S]*?)(?= at line \d+, column|\Z)',  # Grunt's parser
    r'Encountered:.* after : (".*)',  # its lexer
    r"^[Mm]acro content:([\s\S]*)",
    r"with arguments ('.*)",
    r"The command (`[\s\S]*?`) failed",
)
_WHILE_HANDLING = "During handling of the above exception, another exception occurred:"
_PLATFORM = ("org.apache.pig.", "org.apache.hadoop.", "org.apache.tez.", "org.python.", "java.", "jdk.")


@dataclass
class _Thrown:
    message: str
    frame: str  # where it was thrown


@dataclass
class _Trace:
    logger: str
    chain: list[_Thrown]  # the root cause is last

    def is_from_a_task(self) -> bool:
        return self.logger.endswith(_TASK_LOGGERS) or "TaskAttempt 0 failed" in self.chain[0].message


def cause(log_text: str, python_logs: Path | None = None) -> str:
    """Why Pig failed, in a few lines. `python_logs` is the folder that `pig.udf.scripting.log.dir` names."""
    lines = log_text.replace("\r\n", "\n").split("\n")
    found = _stream_failure(log_text) or _exception(lines) or _last_error(lines)
    if python_logs and "StreamingUDFException" in log_text:
        found = _streaming_python_failure(python_logs) or found
    advice = [text for pattern, text in _ADVICE.items() if re.search(pattern, found)]
    return "\n".join([_shorten(found), *advice, *missing_jars.advice(found)])


def quotations(cause: str) -> list[tuple[int, int]]:
    """The spans of a cause that only quote code: the frames of a traceback, and Pig's echo of a statement."""
    return sorted(found.span(1) for each in _QUOTATIONS for found in re.finditer(each, cause, re.MULTILINE))


def says(cause: str, text: str, paths: Iterable[object] = ()) -> bool:
    """Whether the text is in the cause itself, and not just in quoted code or in one of `paths`.

    Any run of white space matches any other.
    """

    def spans(words: object) -> list[tuple[int, int]]:
        return [found.span() for found in re.finditer(r"\s+".join(map(re.escape, str(words).split())), cause)]

    ignored = [*quotations(cause), *(span for path in paths for span in spans(path))]
    return any(
        not any(left <= start and end <= right for left, right in ignored) for start, end in spans(text)
    )


def _stream_failure(log_text: str) -> str:
    failed = re.search(r"'([^\n]*?) \((?:stdin|\S+)-\S+\)' failed with exit status: (\d+)", log_text)
    if not failed:
        return ""
    # In local mode the command's stderr is copied to Pig's own, under a banner.
    _, _, section = log_text[: failed.start()].rpartition("===== Task Information Header =====")
    _, _, section = (section + log_text[failed.start() :]).partition("=====          * * *          =====\n")
    section = re.split(
        r"===== Task Information Footer|^\S+ \S+ .*LocalJobRunner - job_", section, flags=re.M
    )[0]
    stderr = [line for line in section.split("\n") if line.strip() and not RECORD.match(line)]
    return "\n".join([f"The command `{failed[1].strip()}` failed with exit status {failed[2]}.", *stderr])


def _streaming_python_failure(folder: Path) -> str:
    """Under Python 3, Pig fails while it reports a function's exception, and both errors go to a file."""
    for file in sorted(folder.glob("*cpython_*.err")):
        text = file.read_text(encoding="utf-8", errors="replace")
        chain = text[max(0, text.find("Traceback (")) :].split(_WHILE_HANDLING)
        users = list(itertools.takewhile(lambda each: "in write_user_exception" not in each, chain))
        if users and len(users) < len(chain):
            return re.sub(r' +File ".*/(?:controller\d*|pig_util)\.py".*(\n    .*)*\n', "", users[-1].strip())
    return ""


def _exception(lines: list[str]) -> str:
    traces = [trace for trace in _traces(lines) if not _VAGUE.search(trace.chain[-1].message)]
    if not traces:
        return ""
    last = _explain(traces[-1].chain)
    task = next((_explain(each.chain) for each in traces if each.is_from_a_task()), "")
    if task and _PYTHON.search(last) and last.split("\n")[-1] not in task:
        return f"{task}\n{last}"  # embedded Python gave up after a job failed
    return task or last


def _traces(lines: list[str]) -> list[_Trace]:
    traces: list[_Trace] = []
    logger = ""
    pending: list[str] = []  # lines since the last frame or log record
    follows_frames = False
    for line in lines:
        if record := RECORD.match(line):
            logger, pending, follows_frames = record["logger"], [record["message"]], False
        elif not (frame := _FRAME.fullmatch(line)):
            pending.append(line)
        elif pending:
            if not (follows_frames and _extend(traces[-1].chain, pending, frame[1] or "")):
                thrown = _Thrown(_from_trace_start(pending), frame[1] or "")
                traces.append(_Trace("" if follows_frames else logger, [thrown]))
            pending, follows_frames = [], True
    return traces


def _extend(chain: list[_Thrown], lines: list[str], frame: str) -> bool:
    """Adds the lines between two runs of frames to the chain. False if they start another trace."""
    message = "\n".join(lines).strip("\n")
    if message.startswith("Caused by: "):
        chain.append(_Thrown(message.removeprefix("Caused by: "), frame))
    elif _awaits_last_line(chain[-1].message):
        chain[-1].message += "\n" + re.sub(rf"^({_CLASS}: )\1", r"\1", message)
    else:
        return message.lstrip().startswith("Suppressed: ")
    return True


def _awaits_last_line(message: str) -> bool:
    """When Java throws under Jython, its frames come between the traceback and the exception's name."""
    return bool(_PYTHON.search(message)) and message.rpartition("\n")[2].startswith(" ")


def _from_trace_start(lines: list[str]) -> str:
    for index, line in enumerate(lines):
        if re.fullmatch(rf"{_CLASS}: {re.escape(lines[0])}", line):  # the log gave the message first
            return "\n".join(lines[index:]).strip("\n")
    for index, line in enumerate(lines):
        if start := _TRACE_START.match(line):
            return "\n".join([start[1], *lines[index + 1 :]]).strip("\n")
    return "\n".join(lines).strip("\n")


def _explain(chain: list[_Thrown]) -> str:
    """The root cause, with the script's line and any message that a function's author wrapped around it."""
    python = [each for each in chain if _PYTHON.search(each.message)]
    root = python[-1] if python else chain[-1]
    text = _tidy(root.message)
    if re.fullmatch(_CLASS, root.message) or "NullPointerException" in text.partition(":")[0]:
        text += f" at {root.frame}"
    for outer in reversed(chain[: chain.index(root)]):
        if not outer.frame.startswith(_PLATFORM):  # a function's author wrote this message
            text = _joined(_tidy(outer.message), text)
    whole = "\n".join(each.message for each in reversed(chain))
    if not python and (function := re.search(r"POUserFunc\(org\.apache\.pig\.builtin\.(\w+)\)", whole)):
        text = f"In {function[1]}: {text}"
    if not _LOCATION.search(root.message) and (location := _LOCATION.search(whole)):
        text = _place(location) + ("\n" if python else "") + text
    return text


def _joined(outer: str, inner: str) -> str:
    """Both messages, unless one repeats the other."""
    if inner.split("\n")[-1] in outer:
        return outer
    return inner if outer in inner else f"{outer}\n{inner}"


def _tidy(message: str) -> str:
    if attempt := _TEZ_ATTEMPT.match(message):
        message = message[attempt.end() :]
    if leaving := re.search(r"^SystemExit: (\D.*)", message, re.DOTALL | re.MULTILINE):
        return leaving[1].rstrip()  # sys.exit("why"), for which Python too shows no traceback
    message = _WRAPPER.sub("", message)
    message = re.sub(r"^Python Error\. ", "", message)
    message = re.sub(r"\nWas expecting one of:.*| using imports: \[.*?\]", "", message, flags=re.DOTALL)
    message = re.sub(r"^java\.lang\.", "", message)
    return _LOCATION.sub(_place, message).rstrip()


def _place(location: re.Match[str]) -> str:
    return f"{location[1]}, line {location[2]}: " if location[1] else f"line {location[2]}: "


def _last_error(lines: list[str]) -> str:
    """For a log with no useful stack trace: its last error, or else the lines that are not log records."""
    outside_records: list[str] = []
    errors: list[list[str]] = []  # each one's message, and the lines up to the next record
    current: list[str] = []
    for line in lines:
        if record := RECORD.match(line):
            current = [record["message"]]
            errors += [current] * (record["level"] in ("ERROR", "FATAL"))
        elif not _FRAME.fullmatch(line):
            current.append(line)
            if line.strip() and not line.startswith(("log4j:", "WARNING: ")):
                outside_records.append(line)
    if useful := [each for each in errors if not _VAGUE.search(each[0])] or errors:
        return _tidy("\n".join(useful[-1]))
    return "\n".join(outside_records) or "Pig failed and gave no reason."


def _shorten(text: str) -> str:
    lines = [
        line if len(line) <= MAX_LINE_LENGTH else f"{line[:MAX_LINE_LENGTH]}..." for line in text.split("\n")
    ]
    if len(lines) > MAX_LINES:
        lines[4 : 5 - MAX_LINES] = [f"  ... {len(lines) - MAX_LINES + 1} more lines ..."]
    return "\n".join(line.rstrip() for line in lines)
