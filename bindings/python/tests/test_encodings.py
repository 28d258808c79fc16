"""Loads files in the encodings and line endings that users' editors produce."""

import pickle
from pathlib import Path

import pytest

import ordain
from ordain import Rules, World, conquest, fleet, globe

GAME = {
    "ordain.toml": 'name = "peru"\nversion = "1.0.0"\n',
    "rules.ord": 'kind N {\n  name: key\n  año: int\n}\nevent e mean 1 { title "e" }\n',
    "data/N.csv": "name,año\nPerú,1821\n",
    "locale/es.ftl": "e = Sequía\n",
}


@pytest.fixture(params=["utf-8-sig", "utf-16", "cp1252"])
def saved(request):
    return lambda text: text.replace("\n", "\r\n").encode(request.param)


@pytest.mark.filterwarnings("ignore:(?s).*was read as windows-1252:ordain.DiagnosticWarning")
def test_a_game_loads_from_a_folder_a_pickle_or_bytes(saved, tmp_path):
    for name, text in GAME.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(saved(text))
    loaded = pickle.loads(pickle.dumps(Rules.load(tmp_path)))
    given = Rules.compile(saved(GAME["rules.ord"]), data={"N": saved(GAME["data/N.csv"])})
    clean = Rules.compile(GAME["rules.ord"], data={"N": GAME["data/N.csv"]})
    assert World(loaded).hash() == World(given).hash() == World(clean).hash()
    world = World(loaded)
    world.set_language("es")
    world.tick()
    assert world.take_messages()[0].title == "Sequía"


def test_text_may_keep_its_mark_and_a_curly_quote_is_named():
    with pytest.raises(ordain.Error, match="straight double quotes") as caught:
        Rules.compile("\ufeffconst A = “a”")
    assert caught.value.diagnostics[0].column == 11


@pytest.mark.filterwarnings("ignore:(?s).*is not UTF-8:ordain.DiagnosticWarning")
def test_the_kits_read_them_too(saved, root):
    ships = "name,class,ap,lp,manpower,abilities\ngaleón,1,1,1,1,f\n"
    assert fleet.Catalogue(saved(ships)).ships == fleet.Catalogue(ships).ships
    model = (root / "examples/globe/islands.toml").read_text()
    globes = [globe.Globe(globe.Model(it)) for it in (model, saved(model))]
    assert globes[0].hash() == globes[1].hash()
    xml = (root / "examples/conquest/isles.xml").read_text()
    assert conquest.Map(saved(xml)).draw() == conquest.Map(xml).draw()


def test_a_workbook_loads_and_pickles(root: Path, tmp_path: Path) -> None:
    books = root / "crates/ordain/tests/fixtures/workbooks"
    (tmp_path / "data").mkdir()
    (tmp_path / "ordain.toml").write_text(GAME["ordain.toml"])
    (tmp_path / "rules.ord").write_text("kind Good { name: key; basePrice: number }")
    (tmp_path / "data/Good.xlsx").write_bytes((books / "patch.xlsx").read_bytes())
    rules = pickle.loads(pickle.dumps(Rules.load(tmp_path)))
    assert World(rules).eval("map(Good, name)") == ["1066", "salt"]
    with pytest.warns(ordain.DiagnosticWarning, match="Costs"):
        assert fleet.Catalogue.load(books / "fleet.xlsx").ships[0]["name"] == "sloop"


def test_a_pickle_has_the_table_however_its_folder_is_spelled(tmp_path: Path) -> None:
    (tmp_path / "Data").mkdir()
    for name in ("ordain.toml", "rules.ord", "data/N.csv"):
        (tmp_path / name.replace("data", "Data")).write_text(GAME[name], encoding="utf-8")
    pickled = pickle.dumps(Rules.load(tmp_path))
    (tmp_path / "Data/N.csv").unlink()
    assert World(pickle.loads(pickled)).eval("map(N, name)") == ["Perú"]


def test_a_pickle_has_an_outside_file_only_if_links_are_allowed(tmp_path: Path) -> None:
    game = tmp_path / "game"
    (game / "data").mkdir(parents=True)
    for name in ("ordain.toml", "rules.ord"):
        (game / name).write_text(GAME[name], encoding="utf-8")
    (tmp_path / "notes.csv").write_text("name\nprivate")
    (game / "data/N.csv").symlink_to("../../notes.csv")
    with pytest.raises(ordain.Error, match="leads out"):
        Rules.load(game)
    pickled = pickle.dumps(Rules.load(game, allow_links=True))
    assert World(pickle.loads(pickled)).eval("map(N, name)") == ["private"]
