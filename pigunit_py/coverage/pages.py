"""The report as HTML. Each page stands alone: it loads nothing, and runs no script."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import jinja2

from pigunit_py.coverage import picture
from pigunit_py.coverage.summary import FileCoverage, Totals
from pigunit_py.script.scan import Kind, Script
from pigunit_py.script.source_map import Span

_WORST_LAST = ("", "excluded", "covered", "partial", "missed")


@dataclass
class _Line:
    pieces: list[tuple[str, str]]
    state: str = ""
    rows: str = ""
    gaps: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Bugs:
    """What `pigkit mutate` found in one file."""

    score: str
    survivors: Sequence[tuple[int, str, str]]  # each one's line, its title, and the line with the bug


def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["box_height"] = picture.HEIGHT
    return environment


def write(files: Sequence[FileCoverage], folder: Path, bugs: Mapping[str, Bugs] | None = None) -> None:
    """`bugs` is by the file's name, and has the total under ""."""
    script_page, index_page = map(templates().get_template, ("script.html", "index.html"))
    folder.mkdir(parents=True, exist_ok=True)
    pages = {_page_name(file.name): file for file in files}
    for name, file in pages.items():
        pictures = [picture.of(file, macro) for macro, steps in file.outline.by_macro.items() if steps]
        page = script_page.render(file=file, lines=_lines(file), pictures=pictures, bugs=bugs or {})
        (folder / name).write_text(page, encoding="utf-8", errors="replace")
    index = index_page.render(pages=pages, totals=Totals.of(files), bugs=bugs or {})
    (folder / "index.html").write_text(index, encoding="utf-8", errors="replace")


def _page_name(name: str) -> str:
    """Safe in any file system and URL. The hash keeps a/b.pig apart from a_b.pig."""
    digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:8]
    return f"{re.sub(r'[^A-Za-z0-9]+', '_', name)[-80:]}_{digest}.html"


def _lines(file: FileCoverage) -> list[_Line]:
    outline = file.outline
    keywords = [step.keyword for step in outline.steps if step.keyword]
    lines = [_Line(each) for each in highlighted(outline.script, keywords)]
    for step in outline.steps:
        state, lacking = picture.state_of(file, step), {line for line, _ in file.gaps(step)}
        for number in step.lines:
            own = "covered" if state == "partial" and number not in lacking else state
            lines[number - 1].state = max(own, lines[number - 1].state, key=_WORST_LAST.index)
        for number, words in file.gaps(step):
            lines[number - 1].gaps.append(words)
        if (hits := file.hits(step)) is not None:
            lines[step.span.line - 1].rows = f"{hits:,}"
    return lines


def highlighted(script: Script, keywords: Iterable[Span]) -> list[list[tuple[str, str]]]:
    """The pieces of each line, each with its class in the style sheet."""
    lines: list[list[tuple[str, str]]] = [[]]
    for text, style in _pieces(script, keywords):
        first, *rest = re.split(r"\r\n?|\n", text)
        lines[-1].append((first, style))
        lines += [[(part, style)] for part in rest]
    return lines if any(text for text, _ in lines[-1]) else lines[:-1]


def _pieces(script: Script, keywords: Iterable[Span]) -> Iterator[tuple[str, str]]:
    strings = [
        token for each in script.all_statements() for token in each.tokens if token.kind is Kind.STRING
    ]
    marked = [(Span.of(script, token), token.kind.value) for token in [*script.comments, *strings]]
    marked += [(keyword, "keyword") for keyword in keywords]
    done = 0
    for token, style in sorted(marked, key=lambda each: each[0].start):
        yield script.text[done : token.start], ""
        yield token.text, style
        done = token.end
    yield script.text[done:], ""
