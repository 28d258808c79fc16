"""Runs a game over seeds and parameter values."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor, Future
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from . import _native
from ._arguments import StrPath, of_type, whole
from ._cells import Cell, patch
from ._records import Diagnostic, Entity, Error
from ._rules import Recipe, Rules
from ._world import World

Row: TypeAlias = dict[str, Any]
Measure: TypeAlias = str | Callable[[World], Any]
Params: TypeAlias = Mapping[str, Iterable[Any]] | Iterable[Mapping[str, Any]]


def sweep(
    game: Rules | World | StrPath,
    *,
    params: Params | None = None,
    seeds: int | Iterable[int] = 1,
    ticks: int | None = None,
    measure: Mapping[str, Measure] | Iterable[str] | None = None,
    every: int | None = None,
    play: Callable[[World], object] | None = None,
    executor: Executor | None = None,
    chunksize: int = 1,
    keep_going: bool = False,
) -> list[Row]:
    """Runs a game for each point of `params` and each seed, and returns rows for a data frame.

    A row has the parameters, "seed", "tick", the measures, and "faults", the number of faults so
    far. The rows and their order are the same on any executor.

    Args:
        game: Rules, or their folder. Workers get its contents, and need not see the folder. Or a
            world, which each run starts from with its own seed. The world itself does not change.
        params: Values for each name, to run in every combination; or points, as a list of dicts or
            a data frame. A name is a `const`; a `global`, which is set after `setup`; or
            "Kind:KEY.field" for a field of an item or a cell of a table, which is set before it.
        seeds: The seeds, or how many to count from 0.
        ticks: The length of a run. The default is the manifest's, or 1.
        measure: A list of expressions, or a dict from column names to expressions or functions of
            the world. The default is every global. An entity is reported as its key.
        every: Adds a row at the start and after each multiple of this many ticks.
        play: Is called with the world before each tick, to give a player's orders.
        executor: Any from `concurrent.futures`, or Dask's `client.get_executor()`. Without one,
            the runs execute one after another in this thread.
        chunksize: How many seeds of a point make one task. Raise it for very short runs.
        keep_going: Instead of raising a run's Error, ends that run with a row that has the text
            under "error". A host function that raises at every call also counts as an Error.
    """
    save = game.save() if isinstance(game, World) else None
    if isinstance(game, World):
        game = game.rules
    rules = game if isinstance(game, Rules) else Rules.load(game)
    if play is not None:
        of_type("play", play, Callable, "a function of the world")
    points = _points(params)
    all_seeds = range(whole("seeds", seeds)) if not isinstance(seeds, Iterable) else seeds
    all_seeds = [whole("seed", seed) for seed in all_seeds]
    if ticks is None:
        ticks = 1 if rules.ticks is None else rules.ticks
    stops = [whole("ticks", ticks)]
    if every is not None:
        stops = [*range(0, ticks, whole("every", every, least=1)), ticks]
    names = {name for point in points for name in point}
    own = {"seed", "tick", "faults", *(["error"] if keep_going else [])}
    measures = _measures(rules, measure, names | own)
    if clashes := (names & own) | ((names | own) & measures.keys()):
        raise ValueError(f"two columns would be named `{min(clashes)}`")
    cells = {name: Cell.parse(name, rules) for name in sorted(names) if ":" in name}
    mods = list(rules.packages)[1:]
    plan = _Plan(rules._recipe, rules.globals, cells, mods, save, stops, measures, play, keep_going)
    if points:
        plan.check(
            {name: it for point in reversed(points) for name, it in point.items()}, all_seeds
        )

    if executor is None:
        return [row for point in points for row in plan.run(point, all_seeds)]
    starts = range(0, len(all_seeds), whole("chunksize", chunksize, least=1))
    futures: list[Future[list[Row]]] = []
    try:
        for point, start in itertools.product(points, starts):
            futures.append(executor.submit(plan.run, point, all_seeds[start : start + chunksize]))
        return [row for future in futures for row in future.result()]
    finally:
        for future in futures:
            future.cancel()


def _points(params: Params | None) -> list[Row]:
    if params is None:
        return [{}]
    if hasattr(params, "to_dict"):
        return list(params.to_dict("records"))
    if not isinstance(params, Mapping):
        return [dict(point) for point in params]
    for name, values in params.items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise TypeError(f"`{name}` needs a list of values, such as [{values!r}]")
    return [dict(zip(params, it, strict=True)) for it in itertools.product(*params.values())]


def _measures(
    rules: Rules, given: Mapping[str, Measure] | Iterable[str] | None, taken: set[str]
) -> dict[str, Measure]:
    if given is None:
        given = [name for name in rules.globals if name not in taken]
    elif isinstance(given, str):
        given = [given]
    measures: dict[str, Measure]
    measures = dict(given) if isinstance(given, Mapping) else {text: text for text in given}
    mistakes = []
    for column, measure in measures.items():
        try:
            if not callable(measure):
                rules._native.check_query(f"measure {column}", measure)
        except Error as error:
            mistakes += error.diagnostics
    if mistakes:
        raise Error(mistakes)
    return measures


@dataclass
class _Watched:
    """Wraps a host function, and records whether its calls return or raise.

    An exception is only a fault of one entity. But if every call raises, the run's results are
    meaningless although they look normal, so the run must fail.
    """

    name: str
    function: Callable[..., Any]
    has_returned: bool = False
    exception: Exception | None = None

    def __call__(self, *args: Any) -> Any:
        try:
            result = self.function(*args)
        except Exception as exception:
            self.exception = exception
            raise
        self.has_returned = True
        return result

    def reset(self) -> None:
        self.has_returned, self.exception = False, None

    def failure(self) -> Error | None:
        if self.has_returned or self.exception is None:
            return None
        message = f"the host function `{self.name}` raised at every call: {self.exception!r}"
        display = f"error[fault]: {message}"
        error = Error([Diagnostic("error", "fault", message, None, None, None, (), display)])
        error.__cause__ = self.exception
        return error


@dataclass(frozen=True)
class _Plan:
    """The settings that all runs of a sweep share. It is pickled for workers."""

    recipe: Recipe
    globals: list[str]
    cells: dict[str, Cell]
    mods: list[str]
    save: bytes | None
    stops: list[int]
    measures: dict[str, Measure]
    play: Callable[[World], object] | None
    keep_going: bool

    def check(self, point: Row, seeds: list[int]) -> None:
        """Tries a point that has every name, so that a misspelt one fails before any task."""
        try:
            rules = self.rules(point)
            if seeds and self.cells_of(point, of_items=False):
                self.start(rules, point, seeds[0])
        except Error as error:
            if error.code == "unknown-name":
                error.add_note(
                    f"a parameter may also be `Kind:KEY.field`, or a global: {self.globals}"
                )
            if error.code in ("unknown-name", "no-entity") or not self.keep_going:
                raise

    def cells_of(self, point: Row, *, of_items: bool) -> dict[Cell, Any]:
        cells = ((self.cells.get(name), value) for name, value in point.items())
        return {cell: value for cell, value in cells if cell and cell.is_of_item == of_items}

    def rules(self, point: Row, watched: Iterable[_Watched] = ()) -> Rules:
        others = {*self.globals, *self.cells}
        constants = {name: value for name, value in point.items() if name not in others}
        functions = self.recipe.functions | {function.name: function for function in watched}
        recipe = replace(self.recipe, functions=functions).with_constants(constants)
        if items := self.cells_of(point, of_items=True):
            recipe = replace(recipe, mods=(*recipe.mods, patch(items, self.mods)))
        return Rules._of(recipe)

    def run(self, point: Row, seeds: list[int]) -> list[Row]:
        rows: list[Row] = []
        rules = None
        watched = [_Watched(name, function) for name, function in self.recipe.functions.items()]
        for seed in seeds:
            first_row = len(rows)
            for function in watched:
                function.reset()
            try:
                rules = rules or self.rules(point, watched)
                for row in self.rows(rules, point, seed):
                    rows.append(point | {"seed": seed} | row)
                for failure in filter(None, map(_Watched.failure, watched)):
                    del rows[first_row:]
                    raise failure
            except Error as error:
                if not self.keep_going:
                    error.add_note(f"in the run with the seed {seed} and the parameters {point}")
                    raise
                rows.append(point | {"seed": seed, "error": str(error)})
        return rows

    def start(self, rules: Rules, point: Row, seed: int) -> World:
        own = self.cells_of(point, of_items=False).items()
        cells = [(cell.kind, cell.key, cell.field, value) for cell, value in own]
        native = _native.World.varied(rules._native, self.save, seed, cells)
        world = World._of(rules, native, 1, "batch")
        # Faults are counted in a column instead of warned about. Warnings would repeat for each
        # run, and might appear on a remote worker.
        world._warns_of_faults = False
        for name, value in point.items():
            if name in self.globals:
                world[name] = value
        return world

    def rows(self, rules: Rules, point: Row, seed: int) -> Iterator[Row]:
        world = self.start(rules, point, seed)
        first = world.ticks
        for stop in self.stops:
            while world.ticks < first + stop:
                if self.play:
                    self.play(world)
                world.take_messages()
                world.tick()
            measured = {
                column: _labelled(world, it(world.copy()) if callable(it) else world.eval(it))
                for column, it in self.measures.items()
            }
            faults = sum(it.count for it in world.faults)
            yield {"tick": world.ticks, **measured, "faults": faults}


def _labelled(world: World, value: Any) -> Any:
    if isinstance(value, list):
        return [_labelled(world, item) for item in value]
    return world.key(value) if isinstance(value, Entity) else value
