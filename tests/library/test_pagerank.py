"""scripts/pagerank.py, against networkx."""

import random

import pytest

from pigkit.library import pagerank
from pigkit.library.pagerank import load, ranks_in, solve
from pigunit_py import PigError


def graph(seed, pages, links):
    """It has dead ends, pages that nothing links to, self-links, repeated links and a closed loop."""
    draw = random.Random(seed)
    found = [(f"p{draw.randrange(pages)}", f"p{draw.randrange(pages // 4, pages * 2)}") for _ in range(links)]
    return [*found, *found[:5], ("p0", "p0"), ("p1", "é a"), ("é a", "#b"), ("#b", "é a")]


def text_of(links, separator="\t", end="\n"):
    return "".join(separator.join(link) + end for link in links).encode()


def networkx_ranks(links, damping=0.85):
    import networkx

    ranks = networkx.pagerank(networkx.DiGraph(links), alpha=damping, tol=1e-15, max_iter=9999)
    return pytest.approx(ranks, abs=1e-8)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("has_numpy", [True, False])
def test_one_round_settles_a_graph_of_one_part(monkeypatch, seed, has_numpy):
    if not has_numpy:
        monkeypatch.setattr(pagerank, "if_installed", lambda _: None)
    links, damping = graph(seed, 4 + 9 * seed, 1 + 20 * seed), [0.85, 0.0, 0.99][seed % 3]
    rows = [(row["links"],) for row in load.rows(text_of(links))]
    _, total, _, _, [(_, _, numbers)] = solve(0, rows, [], damping=damping, tolerance=seed % 2 * 1e-11)
    assert dict(ranks_in(numbers, total)) == networkx_ranks(links, damping)


def test_a_file_saved_by_a_spreadsheet(pig, tmp_path):
    links, path = graph(0, 12_000, 30_000), tmp_path / "my links.csv"
    path.write_bytes(b"\xef\xbb\xbf# from,to\r\n" + text_of(links, ",", ",\r\n") + b",,\r\n\r\n")
    ranks = dict(pig.run("scripts/pagerank.py", params={"INPUT": str(path), "SEPARATOR": ","}).stored())
    assert ranks == networkx_ranks(links)
    assert sum(ranks.values()) == pytest.approx(1, abs=1e-12)


def test_the_size_of_the_input_counts_folders_globs_and_packed_files(pig, tmp_path):
    (tmp_path / "a/b").mkdir(parents=True)
    for name, size in {"a/b/one": 1, "a/two.gz": 20, "c1": 3000, "d": 40_000}.items():
        (tmp_path / name).write_bytes(bytes(size))
    script = tmp_path / "size.py"
    script.write_text(
        "from pigkit import embedded\nassert embedded.size_of(embedded.parameters()['INPUT']) == 3101\n"
    )
    pig.run(script, params={"INPUT": f"{tmp_path}/a,{tmp_path}/{{c,e}}*,{tmp_path}/missing"})
    with pytest.raises(PigError, match="AssertionError"):
        pig.run(script, params={"INPUT": f"{tmp_path}/d"})


@pytest.mark.parametrize(
    ("text", "params", "cause"),
    [
        ("a\tb\nb,c\n", {}, r"links, line 2.*two pages with the SEPARATOR"),
        ("\n", {}, "There are no links in"),
        ("a\tb\n", {"DAMPING": 1}, "DAMPING must be a number, from 0 to 0.99"),
    ],
)
def test_names_the_cause(pig, tmp_path, text, params, cause):
    (tmp_path / "links").write_text(text)
    with pytest.raises(PigError, match=cause):
        pig.run("scripts/pagerank.py", params={"INPUT": str(tmp_path / "links")} | params)


@pytest.mark.parametrize("line", [b"a", b"\tb", b"a\t\tb", b"a\tb\t0.5"])
def test_refuses_a_line_that_is_no_link(line):
    with pytest.raises(Exception, match="expected two pages"):
        list(load.rows(line))
