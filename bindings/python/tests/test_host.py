"""Host functions, and the GIL."""

import multiprocessing
import sys
import threading
from pathlib import Path

import pytest

import ordain
from ordain import Rules, World, globe

ANTS = """
extern fn load(ant: Ant): number
kind Ant { weight: number }
# The sine adds nothing but enough work for two threads.
rule carry { Ant { weight = load(it) + trunc(sin(id)) } }
"""

BUSY = """
kind Ant { x: number }
setup { repeat 200000 { spawn Ant } }
rule r { repeat 10 { Ant { x = sin(x + id) } } }
"""


def ants(count, load, threads=1):
    world = World(Rules.compile(ANTS, functions={"load": load}), threads=threads)
    world.spawn_many("Ant", count)
    return world


def test_a_function_reads_the_world_on_any_of_its_threads():
    callers = set()

    def load(ant):
        callers.add(threading.get_ident())
        return ordain.read(ant, "weight") + ant.id

    world = ants(50_000, load, threads=2)
    world.tick(2)
    assert (world.eval("sum(Ant, weight)"), len(callers)) == (50_000 * 50_001, 2)
    with pytest.raises(RuntimeError, match="only inside a host function"):
        ordain.read(world.entity("Ant", 1), "weight")


def test_an_exception_is_a_fault_of_that_entity():
    world = ants(3, lambda ant: 6 / (ant.id - 2))
    with pytest.warns(ordain.DiagnosticWarning, match="ZeroDivisionError"):
        world.tick()
    assert world.column("Ant", "weight").tolist() == [-6, 0, 6]


def test_a_function_that_changes_its_own_world_is_refused():
    world = ants(1, lambda ant: world.tick())
    with pytest.warns(ordain.DiagnosticWarning, match="this world is in use"):
        world.tick()
    assert world.ticks == 1


@pytest.mark.parametrize("stop", [KeyboardInterrupt, SystemExit])
@pytest.mark.parametrize("victim", [2, 50_000], ids=["on this thread", "on the pool"])
def test_a_stop_in_a_function_is_raised_and_interrupts_the_tick(
    stop: type[BaseException], victim: int
) -> None:
    stops = [stop]

    def load(ant: ordain.Entity) -> int:
        if ant.id == victim and stops:
            raise stops.pop()
        return 1

    world = ants(50_000, load, threads=2)
    with pytest.raises(stop):
        world.tick(100)
    assert (world.ticks, world.is_interrupted) == (1, True)
    world.accept_interrupted_tick()
    world.tick()
    assert (world.eval("sum(Ant, weight)"), world.faults) == (50_000, [])


def test_an_exit_undoes_a_call() -> None:
    world = ants(3, lambda ant: sys.exit())
    before = world.hash()
    with pytest.raises(SystemExit):
        world.apply("Ant { weight = 5 }; Ant { weight = load(it) }")
    assert (world.hash(), world.is_interrupted) == (before, False)
    world.apply("Ant { weight += 1 }")
    assert world.eval("sum(Ant, weight)") == 3


def test_an_exit_passes_through_formulas_and_reads() -> None:
    with pytest.raises(SystemExit, match="3"):
        ordain.Formula("f(3)", functions={"f(code: number): number": sys.exit})()
    game = "extern fn f(a: A): number\nextern fn g(): number\nkind A { x = f(it); y = g() }"
    functions = {"f": lambda it: ordain.read(it, "y"), "g": sys.exit}
    world = World(Rules.compile(game, functions=functions))
    with pytest.raises(SystemExit):
        world.get(world.spawn("A"), "x")


def test_other_threads_run_during_a_tick():
    world = World(Rules.compile(BUSY))
    ticker = threading.Thread(target=world.tick, args=(3,))
    refusals, usual = 0, sys.getswitchinterval()
    sys.setswitchinterval(1e-4)
    ticker.start()
    # The "busy" error occurs only during a tick, so this thread can see it only if the tick
    # releases the GIL.
    while ticker.is_alive():
        try:
            world.count("Ant")
        except ordain.Error as error:
            refusals += error.code == "busy"
    sys.setswitchinterval(usual)
    assert refusals > 0


def hash_after_a_tick():
    world = World(Rules.compile(BUSY), threads=0)
    world.tick()
    return world.hash()


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
def test_a_forked_process_has_threads_of_its_own():
    here = hash_after_a_tick()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(hash_after_a_tick).get(timeout=120) == here


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
def test_a_forked_process_runs_what_it_inherits(root: Path) -> None:
    world = World(Rules.compile(BUSY), threads=2)
    islands = globe.Globe(globe.Model.load(root / "examples/globe/islands.toml"), threads=2)
    context = multiprocessing.get_context("fork")
    hashes = context.SimpleQueue()

    def advance() -> None:
        world.tick()
        islands.run(3)
        hashes.put((world.hash(), islands.hash()))

    child = context.Process(target=advance, daemon=True)
    child.start()
    child.join(timeout=120)
    assert child.exitcode == 0
    advance()
    assert hashes.get() == hashes.get()
