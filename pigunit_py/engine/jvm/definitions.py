"""Counts the definitions of each alias. A test names one as `a`, `a@2`, `MACRO.a` or `MACRO.a@2`."""

MYPY = False
if MYPY:
    from typing import Any, Dict, List, Optional, Tuple  # noqa: F401


class Definition(object):
    def __init__(self, name, number, batch):
        # type: (str, int, Any) -> None
        self.name, self.number, self.batch = name, number, batch
        self.numbered = "%s@%d" % (name, number)
        self.in_plan = ""  # Pig's name for the alias, which differs inside a macro
        self.handle = ""  # if its rows are wanted: an alias that still refers to them when the script ends
        self.location = None  # type: Optional[str]  # where its rows are stored
        self.is_stored = self.is_dumped = False


class Definitions(object):
    def __init__(self):
        # type: () -> None
        self.all = []  # type: List[Definition]
        self.counts = {}  # type: Dict[str, int]

    def add(self, name, batch):
        # type: (str, Any) -> Definition
        self.counts[name] = self.counts.get(name, 0) + 1
        self.all.append(Definition(name, self.counts[name], batch))
        return self.all[-1]

    def given_names(self, name):
        # type: (str) -> List[str]
        """The names in given/ for the alias's next definition. There `a` alone means `a@1`."""
        number = self.counts.get(name, 0) + 1
        return [name] * (number == 1) + ["%s@%d" % (name, number)]

    def expected_name(self, definition):
        # type: (Definition) -> str
        """The definition's name in expected/, where `a` alone means the last definition of `a`."""
        return definition.name if definition.number == self.counts[definition.name] else definition.numbered

    def results(self):
        # type: () -> List[str]
        return [self.expected_name(each) for each in self.all if each.is_stored or each.is_dumped]

    def kept(self, wanted, wants_stored):
        # type: (Any, bool) -> List[Tuple[str, str]]
        """Each name with the location of its rows. Of two with the same name, the later counts."""
        found = []
        for each in self.all:
            names = [name for name in (each.name, each.numbered) if name in wanted]
            if wants_stored and each.is_stored:
                names.append(self.expected_name(each))
            found += [(name, each.location) for name in names if each.location]
        return found
