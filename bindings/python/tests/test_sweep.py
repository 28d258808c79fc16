import multiprocessing
import shutil
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
from distributed import Client, LocalCluster

import ordain
from ordain import Rules, World, sweep

MINE = """
const YIELD = 1
global gold = 0
rule mine { repeat YIELD { gold += 1 } }
"""


def test_rows_come_by_point_then_seed_then_tick():
    params = {"YIELD": [2, 3], "gold": [100]}
    rows = sweep(
        Rules.compile(MINE), params=params, seeds=[5], ticks=3, every=2, measure="gold * 1"
    )
    assert list(rows[0]) == ["YIELD", "gold", "seed", "tick", "gold * 1", "faults"]
    assert [tuple(row.values()) for row in rows] == [
        (rate, 100, 5, tick, 100 + rate * tick, 0) for rate in (2, 3) for tick in (0, 2, 3)
    ]


def test_a_row_is_what_a_world_gives(rules):
    measure = {"hash": World.hash, "first": "Nation order by name limit 1"}
    _, row = sweep(rules, params=pd.DataFrame({"TAX": [2]}), seeds=2, ticks=4, measure=measure)
    world = World(rules.with_constants(TAX=2), seed=1)
    world.tick(4)
    assert (row["hash"], row["first"]) == (world.hash(), ["Chile"])


def test_the_defaults_are_the_globals_and_faults_are_counted():
    rules = Rules.compile("global x = 0\nrule r { x = 1 / x }")
    assert sweep(rules, ticks=3) == [{"seed": 0, "tick": 3, "x": 0, "faults": 3}]


def test_mistakes_are_found_before_any_task(rules):
    closed = ThreadPoolExecutor()
    closed.shutdown()
    with pytest.raises(ordain.Error, match="did you mean `TAX`"):
        sweep(rules, params=[{"TAX": 1}, {"TAXX": 1}], executor=closed)
    with pytest.raises(ordain.Error, match=r"(?s)yaer.*Natoin"):
        sweep(rules, measure=["yaer", "count(Natoin)"], executor=closed)
    with pytest.raises(ValueError, match="named `seed`"):
        sweep(rules, measure={"seed": "year"}, executor=closed)
    with pytest.raises(TypeError, match="list of values"):
        sweep(rules, params={"TAX": 1}, executor=closed)


def test_a_failed_run_is_named_or_recorded():
    rules, params = Rules.compile(MINE), {"YIELD": [1e12, 2]}
    with pytest.raises(ordain.Error, match=r"seed 0 and the parameters {'YIELD': 1000000000000"):
        sweep(rules, params=params)
    failed, fine = sweep(rules, params=params, keep_going=True)
    assert ("limit" in failed["error"], fine["gold"]) == (True, 2)
    failed, fine = sweep(rules, params={"YIELD": ["fast", 2]}, keep_going=True)
    assert ("type-mismatch" in failed["error"], fine["gold"]) == (True, 2)


def test_a_function_that_never_works_fails_the_run() -> None:
    game = "extern fn f(t: number): number\nglobal x = 0\nrule r { x += f(tick) }"
    broken = Rules.compile(game, functions={"f": lambda tick: tick.misspelt})
    with pytest.raises(ordain.Error, match="`f` raised at every call: AttributeError"):
        sweep(broken, ticks=3)
    (row,) = sweep(broken, ticks=3, every=1, keep_going=True)
    assert list(row) == ["seed", "error"]
    flawed = Rules.compile(game, functions={"f": lambda tick: 1 / (tick - 2)})
    assert sweep(flawed, ticks=3)[0]["faults"] == 1


CITY = """
enum Good { grain, iron }
content Building { cost: int; food: int; needs: Building; modifier on City { food += this.food } }
Building "St. Farm" { cost = 10; food = 2; needs = "Mint" }
Building "Mint" { cost = 99 }
kind City { name: key; gold: int; stock: int by Good; ally: City; stat food: number
            held built: set Building }
global first: int
setup { first = City["Ur"].gold; spawn City { name = "Kish" } }
rule earn { City { gold += 5 + random(0, 1) * 0 } }
action build(b: Building) on City where b not in built {
  require gold >= b.cost
  gold -= b.cost; built += b
}
"""


def city(gold: int = 7) -> Rules:
    return Rules.compile(CITY, data={"City": f"name,gold\nUr,{gold}\nUruk,0"})


def build_a_farm(world: World) -> None:
    world.take(world.find("City", "Ur"), "build", "St. Farm")


def test_a_cell_gives_what_an_edited_table_gives() -> None:
    measure = {"first": "first", "hash": World.hash}
    (row,) = sweep(city(), params={"City:Ur.gold": [40]}, ticks=2, measure=measure)
    edited = World(city(gold=40))
    edited.tick(2)
    assert (row["City:Ur.gold"], row["first"], row["hash"]) == (40, 40, edited.hash())


def test_a_cell_may_be_keyed_or_a_link_or_of_an_entity_that_setup_spawns() -> None:
    params = {"City:Kish.stock.iron": [3], "City:Ur.ally": ["Uruk"]}
    measure = {"iron": 'City["Kish"].stock["iron"]', "ally": 'City["Ur"].ally'}
    (row,) = sweep(city(), params=params, measure=measure)
    assert (row["iron"], row["ally"]) == (3, "Uruk")


def test_a_player_meets_the_varied_fields_of_items() -> None:
    params = {
        "Building:St. Farm.cost": [12, 30],
        "Building:St. Farm.food": [4],
        "Building:St. Farm.needs": [None],
        "Building:Mint.food": [1],
    }
    measure = ['City["Ur"].gold', 'City["Ur"].food', 'Building["St. Farm"].needs']
    measure += ['Building["Mint"].cost']
    options = {"params": params, "ticks": 3, "measure": measure, "play": build_a_farm}
    rows = sweep(city(), **options)
    assert [[row[it] for it in measure] for row in rows] == [[10, 4, None, 99], [22, 0, None, 99]]
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        assert sweep(city(), **options, executor=pool) == rows


@pytest.mark.parametrize(
    ("field", "value"),
    [("motto", ""), ("motto", "none"), ("motto", "# a, b"), ("sizes", []), ("share", 1.234)],
)
def test_an_item_gets_exactly_the_value(field: str, value: object) -> None:
    rules = Rules.compile("""content God { motto: text; sizes: [int]; share: number }
                             God "Enki" { motto = "water"; sizes = [1]; share = 2 }""")
    measure = {"read": f'God["Enki"].{field}'}
    (row,) = sweep(rules, params={f"God:Enki.{field}": [value]}, measure=measure)
    assert row["read"] == value


def test_a_value_that_no_table_can_hold_is_refused() -> None:
    mint = World(city()).find("Building", "Mint")
    with pytest.raises(TypeError, match="names of items"):
        sweep(city(), params={"Building:Mint.needs": [mint]})


def test_an_item_of_a_mod_can_be_varied(tmp_path: Path) -> None:
    (tmp_path / "ordain.toml").write_text('name = "gods"\nversion = "1.0.0"')
    (tmp_path / "rules.ord").write_text('content God { might: int }\nGod "Enki" { might = 1 }')
    rules = Rules.compile("", mods=[tmp_path])
    (row,) = sweep(rules, params={"God:Enki.might": [9]}, measure={"all": "sum(God, might)"})
    assert row["all"] == 9


def test_runs_go_on_from_a_world_and_leave_it_alone(world: World) -> None:
    world.tick(5)
    before = world.hash()
    params = {"TAX": [2], "Nation:Chile.money": [1000]}
    rows = sweep(world, params=params, seeds=[3], ticks=2, every=2, measure={"hash": World.hash})
    assert ([row["tick"] for row in rows], world.hash()) == ([5, 7], before)
    world.reload(world.rules.with_constants(TAX=2))
    world.set(world.find("Nation", "Chile"), "money", 1000)
    world.seed = 3
    world.tick(2)
    assert rows[-1]["hash"] == world.hash()


def test_an_item_is_varied_in_a_running_world() -> None:
    world = World(city(gold=20))
    build_a_farm(world)
    rows = sweep(world, params={"Building:St. Farm.food": [1, 8]}, measure={"f": "sum(City, food)"})
    assert [row["f"] for row in rows] == [1, 8]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("Ctiy:Ur.gold", "did you mean `City`"),
        ("City:Urk.gold", "there is no City `Urk`"),
        ("City:Ur.glod", "did you mean `gold`"),
        ("Building:Mnit.cost", "did you mean `Mint`"),
        ("City:Ur", "names no field"),
    ],
)
def test_a_misspelt_cell_fails_before_any_task(name: str, words: str) -> None:
    closed = ThreadPoolExecutor()
    closed.shutdown()
    with pytest.raises((ordain.Error, ValueError), match=words):
        sweep(city(), params={name: [1]}, executor=closed, keep_going=True)


@pytest.fixture
def realm(root, tmp_path):
    """Rules whose folder has been deleted, so that no worker can read it."""
    rules = Rules.load(shutil.copytree(root / "examples/realm", tmp_path / "realm"))
    shutil.rmtree(tmp_path / "realm")
    return rules


def run(realm, **options):
    measure = {"unrest": "avg(Pop, militancy)", "hash": World.hash} | options.pop("measure", {})
    return sweep(
        realm, params={"SPENDING": [0.3, 0.5]}, seeds=3, ticks=2, measure=measure, **options
    )


def test_threads_and_processes_give_the_serial_rows(realm):
    serial = run(realm)
    assert pd.DataFrame(serial)["hash"].nunique() == 6
    spawn = multiprocessing.get_context("spawn")
    for executor in ThreadPoolExecutor(2), ProcessPoolExecutor(2, mp_context=spawn):
        with executor:
            assert run(realm, executor=executor, chunksize=2) == serial


def test_a_dask_cluster_gives_the_serial_rows(realm):
    measure = {"pops": lambda world: world.count("Pop")}
    with (
        LocalCluster(n_workers=2, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        executor = client.get_executor()
        assert run(realm, executor=executor, measure=measure) == run(realm, measure=measure)
        with pytest.raises(ordain.Error) as caught:
            sweep(Rules.compile(MINE), params={"YIELD": [1e12]}, executor=executor)
    assert caught.value.diagnostics[0].code == "limit"
