import copy
import pickle

import numpy as np
import pandas as pd
import pytest

import ordain
from ordain import World


def code_of(call, *args, **named):
    with pytest.raises(ordain.Error) as caught:
        call(*args, **named)
    return caught.value.code


def test_entities_are_spawned_found_changed_and_destroyed(world):
    peru = world.find("Nation", "Perú")
    pop = world.spawn("Pop", nation=peru, job="soldier", angry=np.True_)
    world.set(pop, "size", np.int32(5000))
    assert (pop.kind, pop.id, world.entity("Pop", 4)) == ("Pop", 4, pop)
    assert (world.get(peru, "people"), world.get(pop, "nation")) == (1020, peru)
    assert (world.key(peru), world.key(pop), world.get(pop, "angry")) == ("Perú", 4, True)
    assert world.destroy(pickle.loads(pickle.dumps(peru)))
    assert pop not in world
    assert world.find("Nation", "Perú") is None
    assert code_of(world.get, pop, "size") == "no-entity"


def test_effects_and_scripts_send_messages(world):
    peru = world.find("Nation", "Perú")
    world.call("grant", peru, 2.5)
    world["year"] = 1900.4
    world.apply('log "{year}"')
    assert world.take_messages() == [
        ordain.Emit(0, "granted", [peru, [2.5]]),
        ordain.Log(0, "1900"),
    ]
    assert world.take_messages() == []


def test_queries_take_inputs_and_explain_themselves(world):
    chile = world.find("Nation", "Chile")
    assert world.eval("n.people + sum(more)", n=chile, more=np.arange(3)) == 43
    tree = world.explain("n.people > need", n=chile, need=50)
    assert (tree["holds"], tree["parts"][0]["value"]) == (False, 40)
    assert str(pickle.loads(pickle.dumps(tree))).endswith("need → 50")
    assert world.eval("random()") == world.eval("random()")
    assert world.roll("random()") != world.roll("random()")
    with pytest.warns(ordain.DiagnosticWarning, match="did you mean `Chile`"):
        assert world.eval('Nation["Chili"]') is None


def test_a_fault_warns_once_and_is_counted():
    world = World(ordain.Rules.compile("global x = 0\nrule share { x = 1 / x }"))
    with pytest.warns(ordain.DiagnosticWarning, match="division by zero"):
        world.tick()
    world.tick(2)
    (fault,) = world.faults
    assert (fault.rule, fault.count, fault.tick, fault.diagnostic.line) == ("share", 3, 1, 2)


@pytest.mark.parametrize(
    ("field", "dtype", "values"),
    [
        ("size", "float64", [20, 10, 30]),
        ("angry", "bool", [False] * 3),
        ("job", "object", ["soldier", "farmer", "soldier"]),
    ],
)
def test_a_column_is_an_array_that_fills_back(world, field, dtype, values):
    column = world.column("Pop", field)
    assert (column.dtype, column.tolist()) == (dtype, values)
    world.fill("Pop", field, np.roll(column, 1))
    assert world.column("Pop", field).tolist() == values[-1:] + values[:-1]


def test_links_ids_and_derived_fields_have_columns(world):
    peru, chile = world.entities("Nation")
    assert world.column("Pop", "id").tolist() == [2, 1, 3]
    assert world.column("Nation", "ally").tolist() == [chile, None]
    world.fill("Pop", "nation", [chile, chile, peru])
    assert world.column("Nation", "people").tolist() == [30, 30]


@pytest.mark.parametrize(
    "values",
    [
        np.arange(6.0)[::2],
        np.array([4, 2, 0], np.uint8)[::-1],
        np.array([0, 2, 4], ">f4"),
        np.array([(0, 0), (0, 2), (0, 4)], "u1,f8")["f1"],
        pd.Series([0, 2, 4]),
        range(0, 6, 2),
        (it * 2 for it in range(3)),
    ],
)
def test_any_sequence_of_numbers_fills(world, values):
    world.spawn_many("Unit", 3)
    world.fill("Unit", "hp", values)
    assert world.eval("map(Unit, hp)") == [0, 2, 4]


def test_a_table_makes_a_frame(world):
    frame = pd.DataFrame(world.table("Nation", "people")).set_index("name")
    assert frame.loc["Perú"].to_dict() == {"id": 1, "money": 0, "ally": "Chile", "people": 20}
    assert pd.DataFrame(world.table("Unit")).shape == (0, 2)


def test_what_is_refused_changes_nothing(world):
    before, endless = world.hash(), []
    endless.append(endless)
    assert code_of(world.fill, "Pop", "size", np.array([1, 2, np.nan])) == "type-mismatch"
    assert code_of(world.fill, "Pop", "size", [1, 2]) == "wrong-arguments"
    assert code_of(world.fill, "Pop", "job", ["farmer", "farmer", "king"]) == "type-mismatch"
    assert code_of(world.column, "Pop", "sise") == "unknown-field"
    assert code_of(world.spawn, "Nation", name="Chile") == "fault"
    assert code_of(world.call, "grant") == "wrong-arguments"
    with pytest.raises(ordain.Error, match="expected a bool"):
        world.fill("Pop", "angry", np.ones(3))
    with pytest.raises(ValueError, match="one dimension"):
        world.fill("Pop", "size", np.ones((3, 1)))
    with pytest.raises(ValueError, match="masked"):
        world.fill("Pop", "size", np.ma.masked_equal([1, 2, 3], 2))
    with pytest.raises(TypeError, match="not one dict"):
        world.fill("Pop", "size", {1: 5, 2: 5, 3: 5})
    with pytest.raises(ValueError, match="nests"):
        world["year"] = endless
    with pytest.raises(ValueError, match="at least 0"):
        world.tick(-1)
    with pytest.raises(TypeError, match="expected an Entity, not str"):
        world.get("Chile", "money")
    with pytest.raises(TypeError, match="not complex"):
        world["year"] = 1j
    assert world.hash() == before


def test_copies_saves_and_pickles_go_on_alike(world, rules, tmp_path):
    world.tick()
    save = world.save(tmp_path / "a.save")
    others = [
        copy.copy(world),
        copy.deepcopy(world),
        pickle.loads(pickle.dumps(world)),
        World.load(rules, bytearray(save), evaluator="row"),
        World.load(rules, tmp_path / "a.save", threads=2),
    ]
    reseeded = world.copy()
    reseeded.seed = 8
    for each in world, reseeded, *others:
        each.tick()
    assert {(it.hash(), it.ticks, it.seed) for it in others} == {(world.hash(), 2, 7)}
    assert reseeded.eval("map(Nation, money)") != world.eval("map(Nation, money)")
    assert code_of(World.load, rules, save[:-1]) == "bad-save"


def test_an_export_has_a_file_for_each_kind(world, tmp_path):
    world.export(tmp_path)
    assert pd.read_csv(tmp_path / "Pop.csv")["size"].tolist() == [10, 20, 30]


def test_a_half_done_tick_must_be_accepted() -> None:
    game = "global x = 0\nrule r { x += 1; if x == 1 { repeat 1e12 { x += 1 } } }"
    world = ordain.World(ordain.Rules.compile(game))
    assert (code_of(world.tick), world.is_interrupted) == ("limit", True)
    for use in ordain.World.tick, ordain.World.save, pickle.dumps:
        assert code_of(use, world) == "interrupted"
    world.accept_interrupted_tick()
    world.tick()
    assert pickle.loads(pickle.dumps(world))["x"] == 2
