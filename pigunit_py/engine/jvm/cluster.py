"""A preview on a cluster, whose tasks cannot use the overlay that protects local files.

Each STORE is rewritten to a scratch folder there, and each later LOAD of its result follows it. File commands
are passed over. A plan that would still change a real file, or read one that is out of date, is refused.
"""

import re
from contextlib import closing
from itertools import takewhile

from java.io import File, FileOutputStream, IOException
from org.apache.commons.io import IOUtils
from org.apache.hadoop.conf import Configuration
from org.apache.hadoop.fs import FileSystem, GlobExpander, GlobPattern, Path
from org.apache.hadoop.io.compress import CompressionCodecFactory
from org.apache.pig import LoadFunc
from org.apache.pig.impl.util import PropertiesUtil, StringUtils
from org.apache.pig.newplan.logical.relational import LOLoad, LONative, LOStore

from pigkit.type_names import Any, Dict, List, Set, Tuple  # noqa: F401

from . import messages
from .aliases import Server


class ClusterServer(Server):
    def __init__(self, captured, context, job, stand_ins):
        # type: (List[Tuple[str, str]], Any, messages.Run, Any) -> None
        Server.__init__(self, context, job, stand_ins)
        self.scratch = self.definitions.folder = job.real.cluster_folder
        self.definitions.storer = "org.pigkit.engine.LineStorer"
        self.captured = captured  # each STORE's scratch folder, and its own location
        self.stored = {}  # type: Dict[str, str]  # by location, the scratch folder that has what it would hold
        self.changed = set()  # type: Set[str]  # every location that a real run would have changed by now

    def adapt(self, statement):
        # type: (Any) -> None
        if not statement.path:
            return
        written = StringUtils.unescapeInputString(statement.path)
        if statement.is_store:
            location = self._qualified(written)
            self.pass_over([location])
            # The name's suffix may choose a codec.
            moved = self.stored[location] = "%s/%d/%s" % (
                self.scratch,
                len(self.captured),
                Path(location).name,
            )
            self.captured.append((moved, location))
        else:
            moved = ",".join(map(self._followed, LoadFunc.getPathStrings(written)))
        if moved != written:
            quoted = "'%s'" % re.sub(r"[\\']", r"\\\g<0>", moved)
            statement.text = statement.text.replace("'%s'" % statement.path, quoted, 1)

    def pass_over(self, paths):
        # type: (Any) -> None
        """Notes that a real run would change these."""
        for location in map(self._qualified, paths):
            self.changed.add(location)
            self.stored = {each: it for each, it in self.stored.items() if not _overlap(each, location)}

    def launchPlan(self, plan, name):
        # type: (Any, str) -> Any
        for step in plan.getOperators():
            if isinstance(step, LONative):
                raise IOException("A NATIVE or MAPREDUCE job could change real files.")
            location = step.getFileSpec().getFileName() if isinstance(step, (LOLoad, LOStore)) else ""
            for path in LoadFunc.getPathStrings(location) if location else ():
                if path.startswith(self.scratch + "/"):
                    continue
                if isinstance(step, LOStore):
                    raise IOException("The STORE into %s cannot be sent to a scratch folder." % path)
                for each in (each for each in self.changed if _overlap(each, path)):
                    raise IOException("The LOAD of %s needs the script's change to %s." % (path, each))
        return self.super__launchPlan(plan, name)

    def _followed(self, path):
        # type: (str) -> str
        location = self._qualified(path)
        found = [each for each in self.stored if (location + "/").startswith(each + "/")]
        return self.stored[found[0]] + location[len(found[0]) :] if found else path

    def _qualified(self, path):
        # type: (str) -> str
        folder = Path(self.getPigContext().getDfs().getActiveContainer().toString())
        return Path(path).makeQualified(folder.toUri(), folder).toString()  # type: ignore[no-any-return]


def _overlap(one, other):
    # type: (str, str) -> bool
    """Whether one of two patterns may name something in the other, on any file system."""
    left, right = [
        [filter(None, each.split("/")) for each in GlobExpander.expand(Path(it).toUri().getPath())]
        for it in (one, other)
    ]
    return any(all(map(_may_be_same, zip(first, second))) for first in left for second in right)


def _may_be_same(names):
    # type: (Any) -> bool
    one, other = map(GlobPattern, names)
    return bool(
        one.matches(names[1]) or other.matches(names[0]) or (one.hasWildcard() and other.hasWildcard())
    )


def locate(request, channel):
    # type: (messages.Locate, Any) -> messages.Located
    files = FileSystem.get(Configuration())
    paths = request.path, PropertiesUtil.loadDefaultProperties().getProperty("pig.temp.dir", "/tmp")
    found = [Path(each).makeQualified(files.uri, files.workingDirectory).toString() for each in paths]
    return messages.Located(location=found[0], temporary=found[1])


def copy(request, channel):
    # type: (messages.Copy, Any) -> messages.Copied
    configuration, copied = Configuration(), []
    codecs = CompressionCodecFactory(configuration)
    try:
        for location, folder in request.wanted:
            files = Path(location).getFileSystem(configuration)
            listing, root = files.listFiles(Path(location), True), files.makeQualified(Path(location))
            while listing.hasNext():
                status = listing.next()
                path, codec = status.getPath(), codecs.getCodec(status.getPath())
                name = path.toString()[len(root.toString()) - len(root.name) :]
                target = File(folder, name[: -len(codec.getDefaultExtension())] if codec else name)
                target.getParentFile().mkdirs()
                source = files.open(path)
                with closing(codec.createInputStream(source) if codec and status.len else source) as stream:
                    _copy_start(stream, target, request.most_bytes)
                copied.append([target.getPath(), path.toString()])
    except IOException as error:
        channel.ask(messages.Mistake(text="Cannot read %s: %s" % (location, error.message.splitlines()[0])))
    return messages.Copied(files=copied)


def _copy_start(stream, target, most_bytes):
    # type: (Any, Any, int) -> None
    with closing(FileOutputStream(target)) as output:
        IOUtils.copyLarge(stream, output, 0, most_bytes)
        for byte in takewhile(lambda byte: byte != ord("\n"), iter(stream.read, -1)):  # the rest of the line
            output.write(byte)
