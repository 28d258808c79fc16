"""Feeds, checkpoints and records, where the transcript cannot reach: what is Python's own."""

import json
import pickle

import pytest

import ordain
from ordain import ChangeFeed, Rules, World


def test_a_released_checkpoint_is_an_error_and_undoes_nothing(world: World) -> None:
    with world.checkpoint() as checkpoint:
        world.tick()
    checkpoint.release()
    with pytest.raises(ordain.Error) as caught:
        world.roll_back(checkpoint)
    assert (caught.value.code, world.ticks) == ("freed", 1)


def test_a_fault_that_was_rolled_back_is_warned_of_again() -> None:
    world = World(Rules.compile("global x = 0\nrule r { x = 1 / x }"))
    checkpoint = world.checkpoint()
    for _ in range(2):
        with pytest.warns(ordain.DiagnosticWarning):
            world.tick()
        world.roll_back(checkpoint)


def test_wrong_arguments_are_named(world: World) -> None:
    with pytest.raises(TypeError, match="a list"):
        ChangeFeed(world.rules, "Pop")
    with pytest.raises(TypeError, match="`since` must be a ChangeFeed"):
        world.changes(world.checkpoint())
    with pytest.raises(TypeError, match="`checkpoint` must be a Checkpoint"):
        world.roll_back(world.copy())
    with pytest.raises(TypeError, match="the types are for"):
        world.eval("a + b", {"a": "number"}, a=1, b=2)


def test_explanations_changes_and_the_schema_are_json(world: World) -> None:
    tree = world.explain("n.people", n=world.find("Nation", "Chile"))
    assert json.dumps([tree["value"], tree["parts"][0]["value"]]) == "[40, 2]"
    assert json.dumps(world.preview("year += 1").changes[0]["after"]) == "1837"
    assert json.loads(json.dumps(world.rules.schema()))["enums"][0]["name"] == "Job"


def test_a_preview_counts_what_it_leaves_out(world: World) -> None:
    world.spawn_many("Unit", 1005)
    preview = pickle.loads(pickle.dumps(world.preview("Unit { hp += 1 }")))
    assert (len(preview.changes), preview.omitted) == (1000, 5)
