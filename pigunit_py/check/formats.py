"""The ways to print findings. Each gives the lines of the output."""

import dataclasses
import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from urllib.parse import quote

from pigunit_py.check.checking import RULES, Finding

_GITHUB_TEXT = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_GITHUB_PROPERTY = _GITHUB_TEXT | str.maketrans({":": "%3A", ",": "%2C"})


def _text(findings: Sequence[Finding]) -> Iterable[str]:
    return (f"{each.file}:{each.line}:{each.column}: {each.rule} {each.message}" for each in findings)


def _json(findings: Sequence[Finding]) -> Iterable[str]:
    return [json.dumps([dataclasses.asdict(each) for each in findings], indent=2)]


def _github(findings: Sequence[Finding]) -> Iterable[str]:
    for each in findings:
        place = f"file={each.file.translate(_GITHUB_PROPERTY)},line={each.line},col={each.column}"
        yield f"::error {place},title={each.rule}::{each.message.translate(_GITHUB_TEXT)}"


def _sarif(findings: Sequence[Finding]) -> Iterable[str]:
    def result(finding: Finding) -> dict[str, object]:
        path = Path(finding.file)
        location = {
            "artifactLocation": {"uri": path.as_uri() if path.is_absolute() else quote(bytes(path))},
            "region": {"startLine": finding.line, "startColumn": finding.column},
        }
        where = [{"physicalLocation": location}]
        return {
            "ruleId": finding.rule,
            "level": "error",
            "message": {"text": finding.message},
            "locations": where,
        }

    rules = [{"id": each.name, "shortDescription": {"text": each.summary}} for each in RULES]
    run = {"tool": {"driver": {"name": "pigkit", "rules": rules}}, "columnKind": "unicodeCodePoints"}
    return [json.dumps({"version": "2.1.0", "runs": [run | {"results": [*map(result, findings)]}]}, indent=2)]


FORMATS: dict[str, Callable[[Sequence[Finding]], Iterable[str]]] = {
    "text": _text,
    "json": _json,
    "github": _github,
    "sarif": _sarif,
}
