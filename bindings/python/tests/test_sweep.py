import multiprocessing
import shutil
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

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
