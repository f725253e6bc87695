"""The XML as another tool reads it, the HTML as a browser shows it, and the command with xdist's workers."""

import random
import subprocess
import sys

import pycobertura
import pycobertura.filesystem
import pytest

from pigunit_py import plugin
from pigunit_py.coverage import cobertura, pages, terminal
from pigunit_py.coverage.outline import Outline
from pigunit_py.coverage.summary import FileCoverage
from pigunit_py.engine import describing
from pigunit_py.script.scan import Script

HOSTILE = "</code><script>document.title = 1</script><img src=x> &lt; {{ 7 * 7 }}"
SCRIPT = f"""-- {HOSTILE}
people = LOAD 'people' AS (name:chararray, age:int);
adults = FILTER people BY age >= 18;
marked = FOREACH adults GENERATE
    (name == '<b>&' ? 1 : 0);
STORE marked INTO '$OUTPUT/<i>';
unused = DISTINCT people;
"""
NAME = "jobs/a&<b> é.pig"


def triple(name, people, marked):
    return {
        f"{name}/case.toml": f"script = '../{NAME}'",
        f"{name}/given/people.tsv": people,
        f"{name}/expected/marked.tsv": marked,
    }


FILES = {NAME: SCRIPT, **triple("old", "ann\t30\nbo\t40\n", "0\n0\n")}


def test_a_cobertura_reader_finds_the_lines_and_branches(inner_pytest):
    inner_pytest("--pig-coverage-xml=out/c.xml", files=FILES).assert_outcomes(passed=1)
    sources = pycobertura.filesystem.DirectoryFileSystem(str(inner_pytest.path))
    report = pycobertura.Cobertura(str(inner_pytest.path / "out/c.xml"), sources)
    assert report.files() == [NAME]
    states = [(2, "hit"), (3, "partial"), (4, "hit"), (5, "partial"), (6, "hit"), (7, "miss")]
    assert report.line_statuses(NAME) == states
    assert (report.line_rate(), report.branch_rate()) == (pytest.approx(5 / 6), 0.5)
    assert report.file_source(NAME)[6].source == "unused = DISTINCT people;\n"


def test_any_text_can_be_reported_on(pig, pytestconfig, tmp_path):
    """--coverage-source reads files that Pig has never accepted."""
    words = "a b $c = = , , ; ; ; ( ( ) ) { } ? : . @ 'x' \n -- LOAD FILTER JOIN LEFT SPLIT IF OTHERWISE INTO"
    words = f"{words} CASE WHEN THEN ELSE END STORE UNION ONSCHEMA FOREACH DEFINE RETURNS".split(" ")
    draw = random.Random(1)
    starts = ["", "a = ", "DEFINE m(c) RETURNS a { a = ", "DEFINE RETURNS { ", "a = LOAD 'x'; b = JOIN "]
    texts = [draw.choice(starts) + " ".join(draw.choices(words, k=draw.randrange(30))) for _ in range(150)]

    def outline(text):
        return Outline(
            script := Script(text), describing.parse(plugin.session_of(pytestconfig).engine, script, {})
        )

    files = [FileCoverage(f"{number}.pig", outline(text), {}) for number, text in enumerate(texts)]
    pages.write(files, tmp_path)
    cobertura.write(files, tmp_path, tmp_path / "c.xml")
    assert pycobertura.Cobertura(str(tmp_path / "c.xml")).total_misses() > 50
    assert list(terminal.lines(files))[len(files) + 1].endswith(" 0%")


def test_the_html_shows_marked_source_beside_the_flow_of_rows(browser, inner_pytest):
    inner_pytest("--pig-coverage-html=out", files=FILES).assert_outcomes(passed=1)

    def find(selector):
        return browser.find_elements("css selector", selector)

    browser.get((inner_pytest.path / "out/index.html").as_uri())
    assert find("tbody tr")[0].text == f"{NAME} 4/5 2/4 66%"
    find("tbody a")[0].click()
    assert browser.title == f"{NAME}: 66%"
    assert [line.get_attribute("textContent") for line in find("code")] == SCRIPT.splitlines()
    assert not find("script, img, b, i, link")
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0

    assert [gap.text for gap in find(".gap")] == [
        "never dropped a row",
        "never found `name == '<b>&'` true",
        "leads to nothing that a test checks",
    ]
    colours = [find(f"#L{line} .text")[0].value_of_css_property("background-color") for line in range(1, 8)]
    assert [colours.index(colour) for colour in colours] == [0, 1, 2, 1, 2, 1, 6]

    boxes = {box.find_element("tag name", "text").text: box for box in find("svg a")}
    assert {name: box.find_element("class name", "detail").text for name, box in boxes.items()} == {
        "people": "LOAD · 2 rows",
        "adults": "FILTER · 2 rows",
        "marked": "FOREACH · 2 rows",
        "$OUTPUT/<i>": "STORE · 2 rows",
        "unused": "DISTINCT · not checked",
    }
    assert len(find("svg .arrow")) == 4
    source, places = find(".source")[0].rect, {name: box.rect for name, box in boxes.items()}
    assert all(place["x"] > source["x"] + source["width"] for place in places.values())
    assert places["people"]["y"] < places["adults"]["y"] == places["unused"]["y"] < places["marked"]["y"]
    assert abs(places["adults"]["x"] - places["unused"]["x"]) > places["adults"]["width"]
    boxes["adults"].click()
    assert find("tr:target")[0].get_attribute("id") == "L3"


def test_the_command_adds_up_the_workers_of_xdist(tmp_path):
    for name, text in (FILES | triple("young", "cy\t9\n<b>&\t50\n", "1\n")).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    options = ["-n2", "-v", "--coverage", "--coverage-under", "88", "--coverage-xml", "c.xml"]
    command = [sys.executable, "-m", "pigunit_py", "test", *options, "--coverage-source", "jobs"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "[gw0]" in done.stdout and "[gw1]" in done.stdout
    assert f"{NAME} 4/5 4/4 88% 7 TOTAL" in " ".join(done.stdout.split())
    assert '<line number="2" hits="4"' in (tmp_path / "c.xml").read_text()
