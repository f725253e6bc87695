"""Imports point one way, between files as well as folders."""

import ast
import graphlib
import importlib.util
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[1]


def imports_that_run(node):
    """Also those inside functions, but not those for the type checker alone."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        yield node
    for_types = isinstance(node, ast.If) and ast.unparse(node.test).endswith(("TYPE_CHECKING", "MYPY"))
    for child in node.orelse if for_types else ast.iter_child_nodes(node):
        yield from imports_that_run(child)


def import_graph(root, packages):
    files = {
        ".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__"): file
        for package in packages
        for file in (root / package).rglob("*.py")
    }
    graph = {module: set() for module in files}
    for module, file in files.items():
        package = ".".join(file.parent.relative_to(root).parts)
        for statement in imports_that_run(ast.parse(file.read_bytes())):
            for name in (alias.name for alias in statement.names):
                if isinstance(statement, ast.ImportFrom):
                    source = "." * statement.level + (statement.module or "")
                    source = importlib.util.resolve_name(source, package)
                    name = f"{source}.{name}" if f"{source}.{name}" in files else source
                if name in files and name != module:
                    graph[module].add(name)
    return graph


def cycle_in(graph):
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return error.args[1][::-1]
    return []


def graph_of_siblings(graph):
    """Imports between the entries of each folder, where a subfolder counts as all that it holds."""
    siblings = {}
    for module, imported in graph.items():
        for other in imported:
            # The empty name stands for a folder's __init__.py.
            ours, theirs = [*module.split("."), ""], [*other.split("."), ""]
            depth = next(at for at, name in enumerate(ours) if name != theirs[at]) + 1
            siblings.setdefault(".".join(ours[:depth]), set()).add(".".join(theirs[:depth]))
    return siblings


def test_no_file_imports_itself_through_others():
    graph = import_graph(CHECKOUT, ["pigkit", "pigunit_py"])
    assert "pigunit_py.runtime.jvm" in graph["pigunit_py.runtime.launcher"]
    assert " -> ".join(cycle_in(graph)) == ""


@pytest.mark.parametrize("package", ["pigkit", "pigunit_py"])
def test_no_folder_imports_itself_through_others(package):
    assert " -> ".join(cycle_in(graph_of_siblings(import_graph(CHECKOUT, [package])))) == ""


def test_folders_can_form_a_cycle_where_their_files_do_not():
    graph = {"p.a.high": {"p.b.middle"}, "p.b.middle": {"p.a.low"}, "p.a.low": set()}
    assert cycle_in(graph) == []
    assert set(cycle_in(graph_of_siblings(graph))) == {"p.a", "p.b"}


@pytest.mark.parametrize(
    ("back", "cycle"),
    [
        ("import p.a", {"p.a", "p.b"}),
        ("def f():\n    from .a import x", {"p.a", "p.b"}),
        ("if TYPE_CHECKING:\n    from p import a", set()),
    ],
)
def test_which_imports_count(tmp_path, back, cycle):
    (tmp_path / "p").mkdir()
    (tmp_path / "p/a.py").write_text("from p import b")
    (tmp_path / "p/b.py").write_text(back)
    assert set(cycle_in(import_graph(tmp_path, ["p"]))) == cycle
