import pickle
import shutil
from pathlib import Path

import pandas as pd
import pytest

import ordain
from ordain import Rules, World


def test_an_error_carries_every_diagnostic_and_pickles():
    with pytest.raises(ordain.Error) as caught:
        Rules.compile({"a.ord": "global year = 1\nrule r { yaer += 1; x = 2 }"})
    error = pickle.loads(pickle.dumps(caught.value))
    first, _ = error.diagnostics
    assert (error.code, first.file, first.line, first.column) == ("unknown-name", "a.ord", 2, 10)
    assert first.hints == ("did you mean `year`?",)
    assert "rule r { yaer += 1" in str(error)


def test_warnings_are_python_warnings_of_the_caller():
    with pytest.warns(ordain.DiagnosticWarning) as caught:
        rules = Rules.compile("fn idle() = 1")
    assert [(it.filename, it.message.diagnostic) for it in caught] == [(__file__, *rules.warnings)]


def test_rules_describe_themselves(rules):
    assert rules.kinds["Nation"] == ["name", "money", "ally"]
    assert (rules.globals, rules.members("Job")) == (["year"], ["farmer", "soldier"])


def test_constants_take_other_values(rules):
    assert World(rules.with_constants(TAX=3)).eval("TAX") == 3
    assert World(rules).eval("TAX") == 0.5
    with pytest.raises(ordain.Error, match="did you mean `TAX`"):
        rules.with_constants(TAXX=3)


def test_data_may_be_a_frame():
    towns = pd.DataFrame({"name": ["NA", "a,b"], "x": [1.234, 0.1 + 0.2]})
    world = World(Rules.compile("kind Town { name: key; x: number }", data={"Town": towns}))
    indexed = Rules.compile(
        "kind Town { name: key; x: number }", data={"Town": towns.set_index("name")}
    )
    assert World(indexed).hash() == world.hash()
    assert world.eval("map(Town, name)") == ["NA", "a,b"]
    assert world.eval("map(Town, x)") == [1.234, 0.1 + 0.2]


def test_a_pickle_needs_no_folder(root, tmp_path):
    folder = shutil.copytree(root / "crates/ordain-cli/template", tmp_path / "game")
    world = World(Rules.load(folder), seed=3)
    world.tick(5)
    shutil.rmtree(folder)
    other = pickle.loads(pickle.dumps(world))
    for each in world, other:
        each.tick(5)
    assert (other.hash(), other.rules.name, other.rules.ticks) == (world.hash(), "my-game", 24)


def test_limits_stop_a_tick():
    text = "global n = 0\nrule r { repeat 5000 { n += 1 } }"
    World(Rules.compile(text)).tick()
    with pytest.raises(ordain.Error) as caught:
        World(Rules.compile(text, limits=ordain.Limits(work=1000))).tick()
    assert caught.value.code == "limit"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"functions": {"f": 3}}, "`f` must be a function, not int"),
        ({"limits": {"work": 5}}, "`limits` must be Limits, not dict"),
        ({"data": {"Town": {}}}, "`Town` must be CSV text or a data frame"),
    ],
)
def test_a_wrong_option_is_named(options, words):
    with pytest.raises(TypeError, match=words):
        Rules.compile("", **options)


def test_a_mistake_in_a_workbook_names_its_cell(root: Path, tmp_path: Path) -> None:
    (tmp_path / "data").mkdir()
    shutil.copy(root / "crates/ordain/tests/fixtures/workbooks/world.xlsx", tmp_path / "data")
    (tmp_path / "ordain.toml").write_text('name = "game"\nversion = "1.0.0"')
    (tmp_path / "rules.ord").write_text("kind Good { name: bool }")
    with pytest.raises(ordain.Error) as caught:
        ordain.Rules.load(tmp_path)
    in_cells = [it for it in caught.value.diagnostics if it.cell and it.cell.startswith("Good!")]
    assert in_cells
    assert all(f"world.xlsx:{it.cell}" in str(it) for it in in_cells)
