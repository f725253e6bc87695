"""Run this file to write the rules' entries in docs/reference/check.md."""

from pathlib import Path

from pigunit_py.check.checking import RULES

PAGE = Path(__file__).resolve().parents[2] / "docs/reference/check.md"
MARK = "<!-- rules -->\n"


def current():
    entries = [f"### {each.name}\n\n{each.summary}\n\n```diff\n{each.example}\n```\n" for each in RULES]
    before, _, after = PAGE.read_text().split(MARK)
    return MARK.join([before, "\n".join(entries), after])


if __name__ == "__main__":
    PAGE.write_text(current())
