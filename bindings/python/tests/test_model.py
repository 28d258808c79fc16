"""Compares a world under random calls with a plain dict, and with a world that is never read."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import pytest

from ordain import Entity, Rules, World


@dataclass
class Unit:
    army: Entity
    hp: int


class Game:
    def __init__(self, rules: Rules, seed: int) -> None:
        self.random = Random(seed)
        self.world, self.twin = World(rules), World(rules)
        self.units: dict[Entity, Unit] = {}
        self.armies = [self.in_both(World.spawn, "Army") for _ in range(3)]

    def in_both(self, method: Callable[..., Any], /, *args: Any, **inputs: Any) -> Any:
        result = method(self.world, *args, **inputs)
        assert method(self.twin, *args, **inputs) == result
        return result

    def step(self) -> None:
        army, amount = self.random.choice(self.armies), self.random.randrange(100)
        if len(self.units) < 2 or self.random.random() < 0.25:
            self.units[self.in_both(World.spawn, "Unit", army=army, hp=amount)] = Unit(army, amount)
            return
        one, other = self.random.choices(list(self.units), k=2)
        match self.random.choice(
            ["destroy", "set", "move", "call", "apply", "tick", "disband", ""]
        ):
            case "destroy":
                assert self.in_both(World.destroy, one)
                del self.units[one]
            case "set":
                self.in_both(World.set, one, "hp", amount)
                self.units[one].hp = amount
            case "move":
                self.in_both(World.set, one, "army", army)
                self.units[one].army = army
            case "call":
                self.in_both(World.call, "give", one, other, amount)
                self.units[one].hp -= amount
                self.units[other].hp += amount
            case "apply":
                self.in_both(World.apply, "u.hp += n; u.army = a", u=one, n=amount, a=army)
                self.units[one] = Unit(army, self.units[one].hp + amount)
            case "tick":
                self.in_both(World.tick)
                for unit in self.units.values():
                    unit.hp += 1
            case "disband" if amount < 30:
                self.in_both(World.destroy, army)
                self.units = {it: unit for it, unit in self.units.items() if unit.army != army}
                self.armies[self.armies.index(army)] = self.in_both(World.spawn, "Army")
            case _:
                self.random.choice([World.hash, World.save, pickle.dumps])(self.world)
                assert self.world.eval("u.hp", u=one) == self.units[one].hp
                assert self.world.eval("sum(Unit, hp)") == sum(it.hp for it in self.units.values())


@pytest.mark.parametrize("seed", range(30))
def test_a_world_follows_the_model(root: Path, seed: int) -> None:
    game = Game(Rules.load(root / "bindings/model"), seed)
    for _ in range(150):
        game.step()
    get = game.world.get
    found = {it: Unit(get(it, "army"), get(it, "hp")) for it in game.world.entities("Unit")}
    assert found == game.units
    assert game.world.hash() == game.twin.hash()
