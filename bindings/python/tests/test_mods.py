"""Mods, stats, events, previews and reloading."""

import pickle
import shutil

import pytest

import ordain
from ordain import Rules, World

GAME = """
const BONUS = 2
global gold: int = 10
kind Unit { stat attack: number = 10 }
modifier drilled on Unit { attack += BONUS }
setup { spawn Unit }
event leave on Unit mean 1 once per entity {
  title "Leave"
  option drill "Drill" { attach drilled for 3 }
  option feast "Feast" where gold > 50 { gold -= 50 }
}
"""

MOD = {
    "ordain.toml": 'name = "drill"\nversion = "1.0.0"',
    "deep/er/bonus.ORD": "override const BONUS = 5",
    "data/Unit.csv": "attack\n20",
    "locale/fr/events.ftl": "leave = Permission\n",
    "results.csv": "a notebook's own",
    ".hidden/broken.ord": "a notebook's own",
}


@pytest.fixture
def mod(tmp_path):
    for name, text in MOD.items():
        (tmp_path / "drill" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "drill" / name).write_text(text)
    return tmp_path / "drill"


def test_a_pickle_has_all_of_a_mod_and_nothing_else(mod):
    (mod / "data").symlink_to((mod / "data").rename(mod / ".tables"))
    pickled = pickle.dumps(Rules.compile(GAME, mods=[mod]))
    shutil.rmtree(mod)
    rules = pickle.loads(pickled)
    assert b"notebook" not in pickled
    assert (rules.packages["drill"], rules.overrides[0]["action"]) == ("1.0.0", "overrides")
    world = World(rules)
    world.set_language("fr")
    world.tick()
    assert world.take_messages()[0] == ordain.Event(
        1, "leave", world.entity("Unit", 1), "Permission", "drill"
    )
    assert world.column("Unit", "attack").tolist() == [25, 15]
    assert world.column("Unit", "attack", base=True).tolist() == [20, 10]


def test_rules_keep_the_files_that_they_were_loaded_from(mod):
    (mod / "idle.ord").write_text("fn idle() = 1")
    with pytest.warns(ordain.DiagnosticWarning):
        rules = Rules.compile(GAME, mods=[mod])
    assert rules.with_constants(BONUS=7).warnings[0].file == str(mod / "idle.ord")
    (mod / "data/Unit.csv").write_text("attack\n99")
    assert World(rules.with_constants(BONUS=7)).eval("[BONUS, max(Unit, attack)]") == [7, 20]


def test_a_choice_is_previewed_made_and_explained():
    world = World(Rules.compile(GAME))
    (unit,) = world.entities("Unit")
    world.claim(unit)
    world.tick()
    (choice,) = world.choices
    assert (choice.entity, [it.is_open for it in choice.options]) == (unit, [True, False])
    assert choice.options[1].condition["holds"] is False

    before = world.copy()
    preview = world.preview(lambda copy: copy.choose(choice, "drill"))
    assert ("attack 10 → 12" in str(preview), preview.messages) == (True, [])
    assert (world.hash(), world.diff(before)) == (before.hash(), [])
    with pytest.raises(ordain.Error, match="does not hold"):
        world.choose(choice, "feast")
    world.choose(choice, "drill")
    assert "attach" in {change["action"] for change in before.diff(world)}
    assert len(world.explain("u.attack", u=unit)["lines"]) == 2


def test_a_preview_of_statements_has_their_messages_and_faults():
    world = World(Rules.compile(GAME))
    preview = world.preview("gold -= cost; log gold; gold /= 0 * cost", cost=4)
    (change,) = preview.changes
    assert (change["name"], change["before"], change["after"]) == ("gold", 10, 6)
    assert (preview.messages, len(preview.faults)) == ([ordain.Log(0, "6")], 1)
    assert (world["gold"], world.faults) == (10, [])


def test_other_rules_take_over():
    world, poorer = (
        World(Rules.compile(GAME)),
        Rules.compile("global gold = 0; rule r { gold -= 1 }"),
    )
    with pytest.raises(ordain.Error, match="Unit"):
        world.reload(poorer)
    with pytest.warns(ordain.DiagnosticWarning, match="Unit"):
        loaded = World.load(poorer, world.save(), drop_unknown=True)
    with pytest.warns(ordain.DiagnosticWarning, match="Unit"):
        world.reload(poorer, drop_unknown=True)
    for each in loaded, pickle.loads(pickle.dumps(world)):
        each.tick()
        assert each["gold"] == 9
