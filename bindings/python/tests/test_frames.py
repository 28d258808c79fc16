"""Data frames as data, and series as columns."""

import pickle

import numpy as np
import pandas as pd
import pytest

from ordain import Error, Rules, World

TOWNS = 'kind Town { name: key; motto: text = "none"; x: number = 7; twin: Town }'


def towns(**columns: object) -> World:
    rules = Rules.compile(TOWNS, data={"Town": pd.DataFrame(columns)})
    return World(pickle.loads(pickle.dumps(rules)))


def test_text_arrives_as_it_is() -> None:
    texts = ["", "'", "'=1", "'-x", " a ", "1,5", 'a"b', "a\nb", "Total", "# b", "sep=;", "NaN"]
    world = towns(name=[f"{text}!" for text in texts], motto=texts)
    assert world.column("Town", "motto").tolist() == texts
    assert world.column("Town", "name").tolist() == [f"{text}!" for text in texts]


def test_numbers_arrive_as_they_are() -> None:
    numbers = [1.234, 1.5, 0.1 + 0.2, 1e-310, -1e300]
    assert towns(name=list("abcde"), x=numbers).column("Town", "x").tolist() == numbers
    assert towns(name=["a"], x=np.array([0.1], np.float32)).eval("sum(Town, x)") == 0.1


def test_nan_is_no_number_but_may_mark_a_missing_link() -> None:
    with pytest.raises(ValueError, match="`x` of `Town` is NaN in the row 1"):
        towns(name=["a", "b"], x=[1, np.nan])
    with pytest.raises(ValueError, match="`x` of `Town`, at position 1"):
        towns(name=["a", "b"], x=[1, np.inf])
    world = towns(name=["a", "b"], x=pd.array([1, pd.NA]), twin=[np.nan, np.nan])
    assert world.column("Town", "x").tolist() == [1, 7]
    assert world.column("Town", "twin").tolist() == [None, None]


def test_a_table_loads_back() -> None:
    world = towns(name=["a", "b"], motto=["", "'"], twin=["b", None])
    assert towns(**world.table("Town")).hash() == world.hash()


@pytest.mark.parametrize("index", [None, "id", ["nation", "job"]])
def test_a_series_is_stored_by_its_index(world: World, index: str | list[str] | None) -> None:
    frame = pd.DataFrame(world.table("Pop"))
    frame = frame.set_index(index) if index else frame
    world.fill("Pop", "size", frame["size"].sort_values() + 1)
    assert world.column("Pop", "size").tolist() == [21, 11, 31]


def test_an_index_may_hold_keys_or_entities(world: World) -> None:
    world.fill("Nation", "money", pd.DataFrame(world.table("Pop")).groupby("nation")["size"].sum())
    assert world.column("Nation", "money").tolist() == [20, 40]
    world.fill("Nation", "money", pd.Series([1, 2], index=world.entities("Nation")[::-1]))
    assert world.column("Nation", "money").tolist() == [2, 1]


@pytest.mark.parametrize(
    ("values", "words"),
    [
        (pd.DataFrame([[5, 6], [7, 8]]), "not one DataFrame"),
        ({5, 6}, "not one set"),
        (pd.Series({"Chile": 1, "Mu": 2}), "lacks 'Perú'"),
        (pd.Series({"Chile": 1, "Perú": 2, "Mu": 3}), "'Mu', which names no entity"),
        (pd.Series([1, 2], index=["Chile", "Chile"]), "'Chile' twice"),
    ],
)
def test_what_fits_no_entities_is_refused(world: World, values: list[int], words: str) -> None:
    with pytest.raises((TypeError, ValueError), match=words):
        world.fill("Nation", "money", values)


LINKS = """
enum Rank { low, high }
kind Town { name: key }
kind Year { n: int; key(n) }
kind Tier { rank: Rank; key(rank) }
kind Road { town: Town; year: Year; tier: Tier; next: Road; stops: [Town]; forks: set Road }
"""


@pytest.mark.parametrize("field", ["town", "year", "tier", "next", "stops", "forks"])
@pytest.mark.parametrize("through", ["numpy", "pandas", "nullable"])
def test_fill_takes_the_links_that_table_gives(field: str, through: str) -> None:
    data = {"Town": "name\nUr\n2", "Year": "n\n2\n1", "Tier": "rank\nhigh", "Road": "id\n1\n2"}
    rules = Rules.compile(LINKS, data=data)
    linked, bare = World(rules), World(rules)
    linked.apply(
        """a.town = Town["2"]; a.year = Year[1]; a.tier = Tier["high"]
        a.next = b; a.stops = [Town["2"], Town["Ur"]]; a.forks += b""",
        a=linked.entity("Road", 1),
        b=linked.entity("Road", 2),
    )
    table = linked.table("Road")
    frame = pd.DataFrame(table)
    source = {"numpy": table, "pandas": frame, "nullable": frame.convert_dtypes()}[through]
    assert bare.column("Road", field).tolist() != linked.column("Road", field).tolist()
    bare.fill("Road", field, source[field])
    assert bare.column("Road", field).tolist() == linked.column("Road", field).tolist()


@pytest.mark.parametrize("values", [["Chile", "Mu"], ["Chile", 1]])
def test_a_key_that_names_nobody_fills_nothing(world: World, values: list[object]) -> None:
    before = world.hash()
    with pytest.raises(Error, match=r"at index 1, .* names no entity"):
        world.fill("Nation", "ally", values)
    assert world.hash() == before
