"""Host functions, and the GIL."""

import multiprocessing
import sys
import threading

import pytest

import ordain
from ordain import Rules, World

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


def test_an_interrupt_in_a_function_ends_the_ticks():
    def load(ant):
        raise KeyboardInterrupt

    world = ants(3, load)
    with pytest.raises(KeyboardInterrupt):
        world.tick(100)
    assert (world.ticks, world.eval("1")) == (1, 1)


def test_other_threads_run_during_a_tick():
    world = World(Rules.compile(BUSY))
    ticker = threading.Thread(target=world.tick, args=(3,))
    refusals, usual = 0, sys.getswitchinterval()
    sys.setswitchinterval(1e-4)
    ticker.start()
    # The world is refused only while a tick runs, which a tick that held the GIL would never show.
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
