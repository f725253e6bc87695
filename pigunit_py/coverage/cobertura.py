"""The report as Cobertura's XML (coverage-04.dtd), which CI tools read."""

import time
from collections import Counter
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path, PurePath
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from pigunit_py.coverage.summary import FileCoverage

_TOTALS = ("lines-covered", "lines-valid", "branches-covered", "branches-valid")


def write(files: Sequence[FileCoverage], root: Path, target: Path) -> None:
    """The files' names are relative to `root`."""
    top = Element("coverage", version=metadata.version("pigkit"), timestamp=str(int(time.time() * 1000)))
    SubElement(SubElement(top, "sources"), "source").text = str(root)
    packages = SubElement(top, "packages")
    by_folder: dict[PurePath, Element] = {}
    for file in files:
        path = PurePath(file.name)
        if path.parent not in by_folder:
            package = SubElement(packages, "package", name=".".join(path.parent.parts) or ".")
            by_folder[path.parent] = SubElement(package, "classes")
        entry = SubElement(by_folder[path.parent], "class", name=path.name, filename=file.name)
        SubElement(entry, "methods")
        entry.append(_lines(file))
    for element in [*top.iter("class"), *top.iter("package")]:
        _set_rates(element)
    top.attrib |= {name: str(number) for name, number in _set_rates(top).items()}
    indent(top)
    target.parent.mkdir(parents=True, exist_ok=True)
    ElementTree(top).write(target, encoding="utf-8", xml_declaration=True)


def _lines(file: FileCoverage) -> Element:
    """The first line of each statement, and each line with a branch. `hits` is the statement's rows."""
    hits: dict[int, int] = {}
    branches: Counter[int] = Counter()
    missed: Counter[int] = Counter()
    for step in file.steps:
        branches.update(branch.line for branch in step.branches)
        missed.update(branch.line for branch in file.missed(step))
        rows = file.hits(step) or 0
        for line in [step.span.line, *(branch.line for branch in step.branches)]:
            hits[line] = min(rows, hits.get(line, rows))  # a line with two statements counts the lesser
    lines = Element("lines")
    for number in sorted(hits):
        element = SubElement(lines, "line", number=str(number), hits=str(hits[number]), branch="false")
        if whole := branches[number]:
            taken = whole - missed[number]
            element.attrib |= {
                "branch": "true",
                "condition-coverage": f"{100 * taken // whole}% ({taken}/{whole})",
            }
    return lines


def _set_rates(element: Element) -> Counter[str]:
    """CI tools recompute the rates from the <line> elements, so ours come from those too."""
    totals: Counter[str] = Counter(dict.fromkeys(_TOTALS, 0))
    for line in element.iter("line"):
        taken, whole = line.get("condition-coverage", "(0/0)").partition("(")[2].rstrip(")").split("/")
        totals.update(dict(zip(_TOTALS, (line.get("hits") != "0", 1, int(taken), int(whole)), strict=True)))
    for rate, kind in (("line-rate", "lines"), ("branch-rate", "branches")):
        whole_number = totals[f"{kind}-valid"]
        element.set(rate, f"{totals[f'{kind}-covered'] / whole_number if whole_number else 1:.6g}")
    element.set("complexity", "0")
    return totals
