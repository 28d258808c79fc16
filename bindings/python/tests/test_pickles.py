"""Users keep pickles, so `format-1.pickle` must always load and must never be regenerated."""

import pickle
import pickletools
from pathlib import Path

import pytest

import ordain

STORED = Path(__file__).with_name("format-1.pickle").read_bytes()


def test_the_first_format_loads_and_goes_on():
    kept = pickle.loads(STORED)
    world, army = kept["world"], kept["entity"]
    assert (world.hash(), world.rules.packages["drill"]) == (kept["hash"], "1.0.0")
    world.tick()
    assert (world.get(army, "gold"), kept["messages"]) == (-30, [ordain.Emit(1, "paid", [army])])
    assert kept["formula"](n=0) == kept["next roll"]
    assert ordain.World(kept["texts"]).eval("sum(A, n)") == 1
    assert kept["map"].territories == ["A", "B"]
    assert kept["ships"].battle("2 fighter", "fighter")["winner"] != "defender"
    kept["globe"].run()
    assert kept["globe"].census.size == 400
    assert (kept["error"].code, kept["tree"]["value"]) == ("unknown-name", -15)


def test_a_pickle_names_nothing_private():
    operations = pickletools.genops(pickle.dumps(pickle.loads(STORED), protocol=3))
    names = {name for operation, name, _ in operations if operation.name == "GLOBAL"}
    assert "ordain World" in names
    assert [name for name in names if name.startswith("ordain") and "_" in name] == []


def test_a_later_format_says_so(world, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr("ordain._pickles.FORMAT", 3)
        pickled = pickle.dumps(world)
    with pytest.raises(pickle.UnpicklingError, match="later version"):
        pickle.loads(pickled)


def from_format_1(kind, **state):
    restored = kind.__new__(kind)
    restored.__setstate__((1, state))
    return restored


def test_files_that_only_the_first_format_took_still_open():
    manifest = b'name = "g"\nversion = "latest"\n[limits]\nwork = 900_000_000_000\n'
    files = {
        "ordain.toml": manifest,
        "r.ord": "kind T { name: key; n: int }".encode("utf-16-le"),
        "data/T.csv": "name,n\nSão,1.500\nb,2.25\n".encode("cp1252"),
        "locale/de.ftl": b"a = { -gone }\n  more\nb = { a }\nc = gut\n",
        "locale/french.ftl": b"c = bien\n",
    }
    rest = {"constants": {}, "functions": {}, "limits": None, "sources": [], "data": {}, "mods": []}
    with pytest.warns(ordain.DiagnosticWarning):
        rules = from_format_1(ordain.Rules, game={"path": "gone", "files": files}, **rest)
    assert ordain.World(rules).eval('map(T, "{name} {n}")') == ["São 2", "b 2"]
    assert files["locale/de.ftl"].strip() == b"c = gut"


def test_a_world_with_modifiers_and_waiting_events_opens_whole():
    world = pickle.loads(Path(__file__).with_name("march.pickle").read_bytes())
    assert world.eval("[tick, year]") == [2, 1202]
    assert world.eval("map(Unit, attack)") == [14.3, 14.3, 13, 13, 13]
