import pickle

import pandas as pd
import pytest

import ordain


@pytest.fixture
def world(root):
    return ordain.World(ordain.Rules.load(root / "bindings/content"))


@pytest.fixture
def city(world):
    return world.spawn("City")


def test_collections_are_lists_and_keys_are_fields(world, city):
    other = world.spawn("City", queue=(3, 1, 3), allies={city}, **{"stock.iron": 7})
    assert (world.get(other, "queue"), world.get(city, "allies")) == ([3, 1, 3], [other])
    world.set(city, "stock.iron", 2)
    assert world.column("City", "stock.iron").tolist() == [2, 7]
    world.set(city, "queue", {16, 8, 1})
    world.fill("City", "queue", world.column("City", "queue")[::-1])
    assert world.column("City", "queue").tolist() == [[3, 1, 3], [1, 8, 16]]
    world["seen"] = ["iron", "grain", "iron"]
    assert world["seen"] == ["grain", "iron"]
    with pytest.raises(ordain.Error, match=r"such as `stock\.grain`"):
        world.get(city, "stock")
    with pytest.raises(ordain.Error, match=r"cannot store into `City\.queue`"):
        world.fill("City", "queue", world.column("City", "gold"))


def test_a_table_with_collections_loads_back(world, city, root):
    world.spawn("City", queue=[1, 234], allies=[city], built=["Mint", "Farm"], **{"stock.iron": 7})
    frame = pd.DataFrame(world.table("City"))
    assert (frame["built"][1], frame["allies"][0]) == (["Farm", "Mint"], [2])
    frame["food"] = world.column("City", "food", base=True)
    source = (root / "bindings/content/rules.ord").read_text()
    loaded = ordain.World(ordain.Rules.compile(source, data={"City": frame}))
    assert loaded.diff(world) == []


def test_lists_in_a_frame_keep_their_elements():
    cells = {"words": [["a; b", "none", ""], []], "flags": [(True, False), None]}
    rules = 'kind K { words: [text] = ["x"]; flags: [bool] }'
    world = ordain.World(ordain.Rules.compile(rules, data={"K": pd.DataFrame(cells)}))
    assert world.column("K", "words").tolist() == cells["words"]
    assert world.column("K", "flags").tolist() == [[True, False], []]


def test_items_can_only_be_read(world):
    farm = world.find("Building", "Farm")
    for change in [
        lambda: world.set(farm, "cost", 1),
        lambda: world.fill("Building", "cost", [1, 2]),
        lambda: world.spawn("Building", name="Well"),
        lambda: world.destroy(farm),
    ]:
        with pytest.raises(ordain.Error) as caught:
            change()
        assert caught.value.code == "not-assignable"
    assert (world.key(farm), world.column("Building", "cost").tolist()) == ("Farm", [10, 99])


def test_actions_are_listed(world, city):
    farm, mint = world.entities("Building")
    assert world.rules.actions == ["build", "share", "look"]
    offers = world.offers(city)
    assert offers[:2] == [
        ordain.Offer("build", [farm], "Build Farm", True, [], 1),
        ordain.Offer("build", [mint], "Build Mint", False, ["Costs 99 gold"], 1),
    ]
    assert (offers[2].args, world.offer(city, "build", "Mint")) == ([None], offers[1])
    assert [offer.action for offer in world.offers()] == ["look"]
    assert pickle.loads(pickle.dumps(offers)) == offers


def test_an_action_is_all_or_nothing(world, city):
    before = world.hash()
    preview = world.preview_action(city, "build", "Farm")
    assert (preview.taken.done, "gold 20 → 10" in str(preview)) == (True, True)
    closed, faulted = world.take(city, "build", "Mint"), world.take(city, "share", 0)
    assert (bool(closed), closed.outcome, closed.reasons) == (False, "closed", ["Costs 99 gold"])
    assert (faulted.outcome, "zero" in faulted.fault) == ("faulted", True)
    with pytest.raises(ordain.Error, match="did you mean `Farm`"):
        world.take(city, "build", "Farn")
    assert world.hash() == before
    offer = world.offers(city)[0]
    assert world.take(city, offer.action, *offer.args)
    assert world.take(city, "build", "Farm").outcome == "not-offered"
    assert (world.offer(city, "build", "Farm"), world.get(city, "gold")) == (None, 10)
    assert world.take(None, "look")
    assert world["seen"] == ["iron"]


def test_a_tooltip_has_reasons_or_lines(world, city):
    world.set(city, "built", ["Farm"])
    assert world.tooltip("c.food", c=city) == {
        "value": 3,
        "reasons": [],
        "lines": [{"title": "base", "change": 1}, {"title": "Farm", "change": 2}],
    }
    assert str(world.tooltip('can(build("Mint"), c)', c=city)) == "Costs 99 gold"
    assert world.tooltip("c", c=city)["value"] == city
