from pathlib import Path

import pytest

import ordain

GAME = """
enum Job { farmer, soldier }
const TAX = 0.5
global year: int = 1836
kind Nation { name: key; money: number; ally: Nation; people = sum(Pop, size) }
kind Pop { nation: parent Nation; job: Job; size: int in 0..1000; angry: bool }
kind Unit { hp: number }
effect grant(n: Nation, sum: number) { n.money += sum; emit granted(n, [sum]) }
rule tax { Pop { nation.money += size * TAX * random() }; year += 1 }
"""

DATA = {
    "Nation": "name,ally\nPerú,Chile\nChile,",
    "Pop": "nation,job,size\nChile,farmer,10\nPerú,soldier,20\nChile,soldier,30",
}


@pytest.fixture
def rules():
    return ordain.Rules.compile(GAME, data=DATA)


@pytest.fixture
def world(rules):
    return ordain.World(rules, seed=7)


@pytest.fixture
def root():
    return Path(__file__).parents[3]
