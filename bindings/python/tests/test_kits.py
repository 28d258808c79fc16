import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ordain
from ordain import conquest, fleet, globe

SHIPS = "name,class,ap,lp,manpower,abilities\nfighter,1,1,1,1,f\nhulk,1,0,1,1,"

BAND = """
map = { grid = "flat", rows = [".###"] }
pop = [{ name = "size", update = "size * 2" }, { name = "dominance" }]
rules = { migrate_potential = "not special.IsSameIdentity", migrate_percentage = "25" }
start = [{ x = 1, y = 0, size = 100 }]
"""


def test_a_map_is_played_alike_on_any_threads(root, tmp_path):
    world = conquest.Map.load(root / "examples/conquest/world.xml")
    report = world.simulate(20, players=3, spoils="flat", seed=1, report=tmp_path / "map.html")
    again = pickle.loads(pickle.dumps(world))
    assert report == again.simulate(20, players=3, spoils="flat", seed=1, threads=1)
    ends = [*report["seats"], report["stalemates"], report["draws"]]
    assert (len(ends), sum(end["count"] for end in ends), report["spoils"]) == (5, 20, "flat")
    assert world.title in (tmp_path / "map.html").read_text()
    assert conquest.odds(2, 1)["win"] == pytest.approx(15 / 36)


def test_a_turn_begins_on_a_state(root):
    isles = conquest.Map.load(root / "examples/conquest/isles.xml")
    state = json.loads((root / "examples/conquest/isles-state.json").read_text())
    start = isles.begin_turn(state)
    assert list(start["state"]["territories"]) == isles.territories
    assert isles.draw(start["state"]) != isles.draw(state) != isles.draw()
    assert "rule transforms" in isles.rules
    with pytest.raises(ordain.Error, match="did you mean `red`"):
        isles.begin_turn(state | {"current": "redd"})


def test_fleets_fight_once_or_often():
    ships = pickle.loads(pickle.dumps(fleet.Catalogue(SHIPS)))
    battle = ships.battle("2 fighter", {"fighter": 1}, first="defender", trace=True)
    assert (battle["winner"], battle["shots"]) == ("draw", ["B1>A1", "A2>B1"])
    assert battle["attacker"] == {"survivors": {"fighter": 1}, "lost": {"fighter": 1}, "score": 0}
    odds = ships.odds("fighter", "fighter", 200, seed=1)
    assert odds["win"]["count"] + odds["loss"]["count"] == 200
    assert odds["win"]["low"] < 0.5 < odds["win"]["high"]
    with pytest.raises(ordain.Error, match="did you mean `fighter`"):
        ships.battle("2 figther", "hulk")


def test_a_catalogue_is_edited_as_a_frame_and_balanced(tmp_path):
    frame = pd.DataFrame(fleet.Catalogue(SHIPS).ships).drop(columns="actions")
    frame.loc[1, "name"] = "barge"
    balance = fleet.Catalogue(frame).balance(100, report=tmp_path / "ships.html")
    assert (balance["dominant"], balance["useless"]) == (["fighter"], ["barge"])
    assert balance["matrix"][0][1] == -balance["matrix"][1][0] > 0
    assert "barge" in (tmp_path / "ships.html").read_text()


def test_a_globe_runs_until_something_happens(tmp_path):
    band = globe.Globe(globe.Model(BAND))
    assert "size * 2 → 200" in str(band.explain(1, "size"))
    assert not band.run(1, until="size > 200")
    assert band.table("Pop")["size"].tolist() == [150, 50]
    assert np.isnan(band.table("Identity")["parent"]).all()
    assert band.run(50, until="size > 200", report=tmp_path / "band.html")
    assert (band.census.turn, band.census.size) == (2, 400)
    assert band.png("size").startswith(b"\x89PNG")
    assert "<html" in (tmp_path / "band.html").read_text()


def test_a_saved_earth_goes_on_alike(root):
    earth = globe.Globe(globe.Model.load(root / "examples/globe/earth.toml"), seed=3)
    earth.run(2)
    resumed = pickle.loads(pickle.dumps(globe.Globe(earth.model, save=earth.save(), threads=2)))
    for each in earth, resumed:
        each.run(2)
    assert resumed.hash() == earth.hash()
    assert pd.DataFrame(earth.table("Hex"))["h3"].is_unique


@pytest.mark.parametrize("checked", [conquest.Map, fleet.Catalogue, globe.Model])
def test_a_bad_file_is_a_located_error(checked, tmp_path):
    (tmp_path / "bad").write_text("<nonsense\n")
    with pytest.raises(ordain.Error) as caught:
        checked.load(tmp_path / "bad")
    assert caught.value.diagnostics[0].file == str(tmp_path / "bad")


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: fleet.Catalogue(SHIPS).battle({"hulk": 10**30}, "hulk"), "`hulk` must be below"),
        (lambda: fleet.Catalogue(SHIPS).battle({"hulk": 10**9}, "hulk"), "a battle holds at most"),
        (lambda: fleet.Catalogue(SHIPS).battle({"hulk": 1e3}, "hulk"), "must be an int, not float"),
        (lambda: fleet.Catalogue(SHIPS).battle(["hulk"], "hulk"), "must be text or a dict"),
        (lambda: fleet.Catalogue(SHIPS).odds("hulk", "hulk", seed=-1), "`seed` must be at least 0"),
        (lambda: conquest.odds(2**40, 1), "`attackers` must be below"),
        (lambda: conquest.Map(Path("map.xml")), "`load` takes a path"),
        (lambda: globe.Globe("earth.toml"), "must be a Model"),
    ],
)
def test_a_wrong_argument_is_named(call, words):
    with pytest.raises((TypeError, ValueError, ordain.Error), match=words):
        call()
