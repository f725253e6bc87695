"""Has Pig read an edited copy in place of a file that a script imports or runs."""

from java.io import File
from java.util import HashMap
from org.apache.pig.impl.io import FileLocalizer

from pigkit.type_names import Any  # noqa: F401


class ScriptFiles(HashMap):  # type: ignore[misc]
    """Takes the place of the map in which Pig notes each macro file, once it has found it by name."""

    copies = None  # type: Any  # by the real path; each job sets it

    def put(self, name, found):
        # type: (str, Any) -> Any
        found.file = File(self.copies.get(found.file.getCanonicalPath(), found.file.getPath()))
        return HashMap.put(self, name, found)

    def to_run(self, name, properties):
        # type: (Any, Any) -> Any
        """What to give `run` or `exec` for this name. A copy is noted here, which shows that it was read."""
        found = FileLocalizer.fetchFile(properties, name) if name and self.copies else None
        if not found or found.file.getCanonicalPath() not in self.copies:
            return name
        self.put(name, found)
        return found.file.getPath()
