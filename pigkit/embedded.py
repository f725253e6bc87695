"""For Python scripts that drive Pig, and so run on Jython: parameters in, rows out."""

import sys

from java.io import IOException
from java.lang import System
from org.apache.hadoop.fs import Path
from org.apache.pig import LoadFunc
from org.apache.pig.backend.hadoop.datastorage import ConfigurationUtil
from org.apache.pig.data import DataBag, Tuple
from org.apache.pig.impl.io import FileLocalizer, InterStorage, ReadToEndLoader
from org.apache.pig.impl.util import StringUtils
from org.apache.pig.scripting import Pig, ScriptPigContext

from pigkit.type_names import Any, Callable, Dict, List  # noqa: F401

_COMPRESSION_RATIO = 5  # typical for text


def parameters():
    # type: () -> Dict[str, str]
    """The values of -p and -param_file, and of each %default in Pig Latin that has been bound, as text."""
    Pig.compile("").bind({})  # Pig reads no parameter until it substitutes some text
    known = _context().getPreprocessorContext()
    return {
        name: StringUtils.unescapeInputString(known.substitute("$" + name)) for name in known.getParamVal()
    }


def number(settings, name, kind, least, most=float("inf")):
    # type: (Dict[str, str], str, Callable[[str], Any], float, float) -> Any
    """A parameter's value as an int or a float."""
    if name not in settings:
        raise ValueError("Give the parameter %s, with -p %s=..." % (name, name))
    try:
        if least <= kind(settings[name]) <= most:
            return kind(settings[name])
    except ValueError:
        pass
    wanted = "a whole number" if kind is int else "a number"
    bounds = "at least %s" % least if most == float("inf") else "from %s to %s" % (least, most)
    raise ValueError("%s must be %s, %s, not '%s'" % (name, wanted, bounds, settings[name]))


def check_output(settings):
    # type: (Dict[str, str]) -> None
    """Refuses an OUTPUT that is missing or taken, which Pig would find out only after the last round."""
    if "OUTPUT" not in settings:
        raise ValueError("Give the parameter OUTPUT, with -p OUTPUT=FOLDER")
    if exists(settings["OUTPUT"]) and System.getProperty("pigkit.overwrite") != "true":
        raise ValueError("Output directory %s already exists" % settings["OUTPUT"])


def run(pig_latin, **values):
    # type: (str, **Any) -> Any
    """Runs a script and returns its PigStats. `values` fill in more parameters, and hold no quotes."""
    quoted = {name: "'%s'" % value for name, value in values.items()}
    stats = Pig.compile(pig_latin).bind(quoted).runSingle()
    if not stats.isSuccessful():
        causes = [job.getException() for job in stats.getJobGraph().getJobList() if job.getException()]
        raise causes[0] if causes else IOException(stats.getErrorMessage() or "A Pig job failed")
    return stats


def query(pig_latin, alias, **values):
    # type: (str, str, **Any) -> List[Any]
    """Runs a script and returns the rows of an alias, with tuples for tuples and lists for bags."""
    scratch = scratch_path()
    store = "\nSTORE %s INTO '$pigkit_rows' USING org.apache.pig.impl.io.InterStorage();" % alias
    run(pig_latin + store, pigkit_rows=scratch, **values)
    reader = ReadToEndLoader(InterStorage(), _configuration(), scratch, 0)  # on Tez, PigStats has no rows
    rows = [_plain(row) for row in iter(reader.getNext, None)]
    remove(scratch)
    return rows


def scratch_path():
    # type: () -> str
    """A new path in Pig's temporary folder, which tasks can reach and which Pig removes when it ends."""
    return FileLocalizer.getTemporaryPath(_context()).toString()  # type: ignore[no-any-return]


def scratch_file(text):
    # type: (str) -> str
    """The path of a temporary file that holds `text`."""
    path = scratch_path()
    stream = _file_system(path).create(Path(path))
    try:
        stream.write(text.encode("utf-8"))
    finally:
        stream.close()
    return path


def exists(path):
    # type: (str) -> bool
    return bool(_file_system(path).exists(Path(path)))


def size_of(location):
    # type: (str) -> int
    """About how many bytes LOAD would read there, once unpacked. It may hold folders, globs and commas."""
    size = 0
    for pattern in LoadFunc.getPathStrings(location):
        files = _file_system(pattern)
        for found in files.globStatus(Path(pattern)) or ():
            inside = files.listFiles(found.getPath(), True)
            while inside.hasNext():
                each = inside.next()
                is_packed = each.getPath().getName().endswith((".gz", ".tgz", ".bz2", ".deflate"))
                size += each.getLen() * (_COMPRESSION_RATIO if is_packed else 1)
    return size


def remove(path):
    # type: (str) -> None
    _file_system(path).delete(Path(path), True)


def report(message):
    # type: (str) -> None
    """Shows progress, apart from the results."""
    sys.stderr.write(message + "\n")
    sys.stderr.flush()


def _context():
    # type: () -> Any
    return ScriptPigContext.get().getPigContext()


def _configuration():
    # type: () -> Any
    return ConfigurationUtil.toConfiguration(_context().getProperties())


def _file_system(path):
    # type: (str) -> Any
    return Path(path).getFileSystem(_configuration())


def _plain(value):
    # type: (Any) -> Any
    if isinstance(value, Tuple):
        return tuple(map(_plain, value.getAll()))
    return list(map(_plain, value)) if isinstance(value, DataBag) else value
