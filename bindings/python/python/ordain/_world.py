"""A running game."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arguments import StrPath, of_type, whole
from ._frames import is_frame, places
from ._handles import ChangeFeed, Checkpoint
from ._native import World as NativeWorld
from ._pickles import Pickled
from ._records import (
    Choice,
    Diagnostic,
    Entity,
    Fault,
    Message,
    Offer,
    Phase,
    Preview,
    Taken,
    Tree,
    Write,
    warn,
)
from ._rules import Rules

Evaluator: TypeAlias = Literal["batch", "portable", "row"]
Types: TypeAlias = Mapping[str, str] | None


def _compiled(rules: Rules) -> _native.Rules:
    if not isinstance(rules, Rules):
        raise TypeError("a world needs Rules, from Rules.load(folder) or Rules.compile(text)")
    return rules._native


def _in_order(types: Types, inputs: Mapping[str, Any]) -> list[str] | None:
    if types is None:
        return None
    if of_type("types", types, Mapping, "a dict").keys() != inputs.keys():
        raise TypeError(f"the types are for {list(types)}, but the inputs are {list(inputs)}")
    return [types[name] for name in inputs]


def _has_na(column: Any) -> bool:
    """Whether a pandas column has the missing value `NA`, which the engine knows as None."""
    return any(type(it).__name__ == "NAType" for it in column[column.isna()])


class World(Pickled):
    """The entities and globals of one game, at one tick. `world["year"]` is a global.

    A world pickles with its rules, but without its faults, messages and language. It releases the
    GIL while it works; a thread that uses it while another is changing it gets the Error "busy".

    Args:
        rules: The rules to run. A new world loads the entities of their data, then runs `setup`.
        seed: Decides every random draw.
        threads: How many threads may work on a large scope; 0 means one for each core.
        evaluator: How rules are run. Neither this nor `threads` changes a result.
    """

    _native: NativeWorld
    _warns_of_faults = True

    def __init__(
        self, rules: Rules, seed: int = 0, *, threads: int = 1, evaluator: Evaluator = "batch"
    ) -> None:
        self._open(rules, None, whole("seed", seed), threads, evaluator)

    @classmethod
    def _of(cls, rules: Rules, native: NativeWorld, threads: int, evaluator: Evaluator) -> Self:
        world = cls.__new__(cls)
        world._rules, world._native, world._warned_faults = rules, native, 0
        world._settings = {"threads": threads, "evaluator": evaluator}
        return world

    @classmethod
    def empty(
        cls, rules: Rules, seed: int = 0, *, threads: int = 1, evaluator: Evaluator = "batch"
    ) -> Self:
        """Makes a world that has no entities, without running `setup`."""
        seed, threads = whole("seed", seed), whole("threads", threads)
        native = _native.World.empty(_compiled(rules), seed, threads, evaluator)
        return cls._of(rules, native, threads, evaluator)

    @classmethod
    def load(
        cls,
        rules: Rules,
        save: bytes | StrPath,
        *,
        drop_unknown: bool = False,
        threads: int = 1,
        evaluator: Evaluator = "batch",
    ) -> Self:
        """Loads a world from the bytes of a save, or from the path of a save file.

        Saved data that the rules no longer declare is an Error, or with `drop_unknown` a warning.
        """
        world = cls.__new__(cls)
        world._open(rules, save, None, threads, evaluator, drop_unknown)
        return world

    def reload(self, rules: Rules, *, drop_unknown: bool = False) -> None:
        """Switches the world to other rules, as if it were saved and then loaded."""
        self._native.reload(_compiled(rules), drop_unknown)
        self._rules, self._warned_faults = rules, 0
        warn(self._native.warnings())
        self._warn_of_faults()

    def _open(
        self,
        rules: Rules,
        save: bytes | StrPath | None,
        seed: int | None,
        threads: int,
        evaluator: Evaluator,
        drop_unknown: bool = False,
    ) -> None:
        if isinstance(save, bytearray | memoryview):
            save = bytes(save)
        threads = whole("threads", threads)
        self._rules, self._warned_faults = rules, 0
        self._settings = {"threads": threads, "evaluator": evaluator}
        self._native = _native.World(_compiled(rules), save, seed, threads, evaluator, drop_unknown)
        warn(self._native.warnings())
        self._warn_of_faults()

    def _warn_of_faults(self) -> None:
        if not self._warns_of_faults:
            return
        new = self._native.faults(self._warned_faults)
        self._warned_faults += len(new)
        warn(fault.diagnostic for fault in new)

    @property
    def rules(self) -> Rules:
        """The rules that this world runs."""
        return self._rules

    @property
    def warnings(self) -> list[Diagnostic]:
        """What was dropped, changed or left out when the world started or loaded."""
        return self._native.warnings()

    @property
    def ticks(self) -> int:
        """The number of ticks that have run."""
        return self._native.ticks()

    @property
    def seed(self) -> int:
        """The seed of all random draws. Assign to it to make a copy diverge from its original."""
        return self._native.seed()

    @seed.setter
    def seed(self, seed: int) -> None:
        self._native.set_seed(whole("seed", seed))

    def tick(self, count: int = 1) -> None:
        """Runs every rule that is due, `count` times. A fault is a warning; a limit is an Error."""
        for _ in range(whole("count", count)):
            self._native.tick()
        self._warn_of_faults()

    def tick_phase(self) -> Phase:
        """Runs the next phase of a tick. Until one `is_last`, the world can only be read."""
        phase = self._native.tick_phase()
        self._warn_of_faults()
        return phase

    @property
    def is_mid_tick(self) -> bool:
        """Whether some phases of a tick have run, but not all. `tick` runs the rest."""
        return self._native.is_mid_tick()

    def changes(self, since: ChangeFeed) -> dict[str, Any]:
        """Returns what has changed since the feed was last read. At first everything is new.

        Each of its "globals" has a "name" and a "value". Each of its "kinds" has its "kind", the
        entities "spawned" and "destroyed", and "fields", each a "field", "entities" and "values".
        """
        return self._native.changes(of_type("since", since, ChangeFeed, "a ChangeFeed")._native)

    def checkpoint(self) -> Checkpoint:
        """Marks a point to `roll_back` to. A trial then costs in proportion to what it changes."""
        return Checkpoint(self._native.checkpoint())

    def roll_back(self, checkpoint: Checkpoint) -> None:
        """Undoes everything since a checkpoint, which stays valid. Later ones become stale."""
        of_type("checkpoint", checkpoint, Checkpoint, "a Checkpoint")
        faults_left = self._native.roll_back(checkpoint._native)
        self._warned_faults = min(self._warned_faults, faults_left)

    @property
    def is_interrupted(self) -> bool:
        """Whether a tick was stopped half-way. If so, the world cannot tick, save or pickle."""
        return self._native.is_interrupted()

    def accept_interrupted_tick(self) -> None:
        """Accepts an interrupted tick as finished, so that the world can run and save again."""
        self._native.accept_interrupted_tick()

    def call(self, effect: str, *args: Any) -> None:
        """Runs an `effect` of the rules."""
        self._native.call(effect, args)
        self._warn_of_faults()

    def apply(self, statements: str, /, **inputs: Any) -> None:
        """Checks and runs statements, such as "Nation { money += 100 }"."""
        self._native.apply(statements, inputs)
        self._warn_of_faults()

    def eval(self, expression: str, types: Types = None, /, **inputs: Any) -> Any:
        """Evaluates an expression. It changes nothing, so its random draws repeat on each call.

        The inputs have the types of their values, unless `types` names that of each, as in
        {"job": "Job", "towns": "[Town]"}. That is how to pass a member of an enum.
        """
        return self._native.eval(expression, _in_order(types, inputs), inputs)

    def roll(self, expression: str, types: Types = None, /, **inputs: Any) -> Any:
        """Evaluates an expression with fresh random draws. This changes the world's state."""
        return self._native.roll(expression, _in_order(types, inputs), inputs)

    def explain(self, expression: str, types: Types = None, /, **inputs: Any) -> Tree:
        """Explains an expression's value as a tree. A stat has "lines" that add up to its value."""
        return self._native.explain(expression, _in_order(types, inputs), inputs)

    def tooltip(self, expression: str, types: Types = None, /, **inputs: Any) -> Tree:
        """What a player should see: the "value", a condition's "reasons", or a stat's "lines"."""
        return self._native.tooltip(expression, _in_order(types, inputs), inputs)

    def offers(self, entity: Entity | None = None) -> list[Offer]:
        """Lists the actions that an entity is offered, or with None, those of the whole world."""
        return self._native.offers(entity)

    def offer(self, entity: Entity | None, action: str, *args: Any) -> Offer | None:
        """Returns the offer with these arguments, or None if the entity is not offered it."""
        return self._native.offer(entity, action, args)

    def can(self, entity: Entity | None, action: str, *args: Any) -> bool:
        """Whether the entity is offered the action with these arguments, and the offer is open."""
        return self._native.can(entity, action, args)

    def take(self, entity: Entity | None, action: str, *args: Any) -> Taken:
        """Takes an action if it is offered and open. A fault undoes it; a limit is an Error."""
        return self._native.take(entity, action, args)

    def preview_action(self, entity: Entity | None, action: str, *args: Any) -> Preview:
        """Reports what `take` would change, and as `taken`, what it would return."""
        return self._native.preview_action(entity, action, args)

    def preview(self, action: str | Callable[[Self], object], /, **inputs: Any) -> Preview:
        """Runs statements, or a function of the world, on a copy, and reports what they did."""
        after = self.copy()
        after._native, after._warned_faults = self._native.trial(), 0
        if isinstance(action, str):
            after._native.apply(action, inputs)
        else:
            action(after, **inputs)
        return self._native.preview(after._native)

    def diff(self, later: "World") -> list[Tree]:
        """Lists the changes from this world to `later`, up to 1,000 for each field."""
        return self._native.diff(of_type("later", later, World, "a World").save())

    def trace(self, entity: Entity | None, field: str) -> None:
        """Starts recording each change of an entity's field, or with None, of a global."""
        self._native.trace(entity, field)

    def take_writes(self) -> list[Write]:
        """Removes and returns the recorded changes of traced fields, in order."""
        return self._native.take_writes()

    def stop_tracing(self) -> None:
        """Stops all traces. Ticks are slower while there is one."""
        self._native.stop_tracing()

    def claim(self, entity: Entity | None, *, is_claimed: bool = True) -> None:
        """Lets the host choose the options of an entity's events, or with None, of world events."""
        self._native.claim(entity, is_claimed)

    @property
    def choices(self) -> list[Choice]:
        """The pending choices: events of claimed entities that wait for `choose`."""
        return self._native.choices()

    def choose(self, choice: Choice, option: str) -> None:
        """Resolves a pending choice by running the option with this name."""
        of_type("choice", choice, Choice, "one of `choices`")
        self._native.choose(choice.event, choice.id, option)
        self._warn_of_faults()

    def set_language(self, language: str) -> None:
        """Sets the language, such as "fr", whose Fluent files translate titles and options."""
        self._native.set_language(language)

    def translate(self, name: str) -> str | None:
        """Returns the Fluent message with this name in the world's language, if there is one."""
        return self._native.translate(name)

    def take_messages(self) -> list[Message]:
        """Removes and returns the queued messages. A queue over the memory limit is dropped."""
        return self._native.take_messages()

    @property
    def faults(self) -> list[Fault]:
        """One Fault for each statement that has faulted."""
        return self._native.faults(0)

    def take_faults(self) -> list[Fault]:
        """Removes and returns the faults, so that their counts start again from zero."""
        taken = self._native.take_faults()
        self._warned_faults = 0
        return taken

    def __getitem__(self, name: str) -> Any:
        return self._native.get_global(name)

    def __setitem__(self, name: str, value: Any) -> None:
        self._native.set_global(name, value)

    # Without this, Python would iterate by asking for the globals 0, 1, 2 and so on.
    __iter__ = None

    def __contains__(self, entity: Entity) -> bool:
        return self._native.contains(entity)

    def count(self, kind: str) -> int:
        """How many entities a kind has."""
        return self._native.count(kind)

    def entities(self, kind: str) -> list[Entity]:
        """All entities of a kind, in the order of its columns: by the parent's id, then by id."""
        return self._native.entities(kind)

    def entity(self, kind: str, id: int) -> Entity | None:
        """Returns the entity with this id, or None."""
        return self._native.entity(kind, whole("id", id))

    def find(self, kind: str, *key: Any) -> Entity | None:
        """Returns the entity with this key, or None. Pass each part of a composite key."""
        return self._native.find(kind, key)

    def key(self, entity: Entity) -> Any:
        """Returns an entity's label in tables: its key if that is one plain value, else its id."""
        key = self._native.key(entity)
        return entity.id if key is None else key

    def get(self, entity: Entity, field: str) -> Any:
        """Reads a field. A derived one is computed now, and a set reads as a list.

        A keyed field is named with its key, as in "stock.grain".
        """
        return self._native.get(entity, field)

    def set(self, entity: Entity, field: str, value: Any) -> None:
        """Writes a field. A number is clamped and rounded, as by an assignment in a rule."""
        self._native.set(entity, field, value)

    def spawn(self, kind: str, /, **fields: Any) -> Entity:
        """Creates an entity. Other fields get their defaults."""
        return self._native.spawn(kind, fields)

    def spawn_many(self, kind: str, count: int) -> None:
        """Appends entities with default values, to `fill`. The kind must have no key or parent."""
        self._native.spawn_many(kind, whole("count", count))

    def destroy(self, entity: Entity) -> bool:
        """Destroys an entity and the children that require it. Returns whether it existed."""
        return self._native.destroy(entity)

    def column(self, kind: str, field: str, *, base: bool = False) -> NDArray[Any]:
        """Returns a copy of a field, or of "id", for every entity, in the order of `entities`.

        Numbers are float64 and bools are bool. Text, enum members, links and lists are objects. A
        stat includes its modifiers, unless you ask for its `base`, which `fill` and `set` store.
        """
        return self._native.column(kind, field, keys=False, base=base)

    def fill(self, kind: str, field: str, values: Iterable[Any]) -> None:
        """Stores a value for each of the `entities`, or stores nothing if any value is invalid.

        A pandas series is aligned by its index, which may hold row numbers, keys, entities, or the
        values of the `table` columns that it is named after. To fill a stat that has modifiers,
        pass "base(stat)" as the field. A link is an entity, or its `key` as in `table`.
        """
        is_unordered = isinstance(values, Mapping | set | frozenset)
        if (
            isinstance(values, str)
            or is_unordered
            or is_frame(values)
            or not isinstance(values, Iterable)
        ):
            raise TypeError(f"expected a value for each entity, not one {type(values).__name__}")
        if hasattr(values, "iloc") and hasattr(values, "index"):
            values = values.iloc[places(list(values.index), self._labels(kind, values.index))]
        if hasattr(values, "isna") and hasattr(values, "to_numpy") and _has_na(values):
            values = values.to_numpy(dtype=object, na_value=None)
        if np.ma.is_masked(values):
            raise ValueError("some of the values are masked")
        if hasattr(values, "dtype"):
            values = np.asarray(values)
            if values.ndim != 1:
                raise ValueError(f"expected an array of one dimension, not {values.shape}")
            if values.dtype.kind in "iuf":
                return self._native.fill_numbers(
                    kind, field, np.require(values, np.float64, ["C", "A"])
                )
            values = values.tolist()
        return self._native.fill(kind, field, list(values))

    def _labels(self, kind: str, index: Any) -> list[Any]:
        """Returns the label that each of the `entities` would have in a pandas index like this."""
        if set(index.names) <= {"id", *self._rules._native.fields(kind)}:
            read = self._native.column
            columns = [read(kind, name, keys=True, base=False).tolist() for name in index.names]
            labels = columns[0] if len(columns) == 1 else list(zip(*columns, strict=True))
            if len(set(labels)) < len(labels):
                raise ValueError(f"the index {list(index.names)} does not tell each `{kind}` apart")
            return labels
        if index.name is None and set(index) == set(range(len(index))):
            return list(range(len(index)))
        entities = self.entities(kind)
        if all(isinstance(label, Entity) for label in index):
            return entities
        return [self.key(entity) for entity in entities]

    def table(self, kind: str, *derived: str) -> dict[str, NDArray[Any]]:
        """The id, stored fields and named `derived` fields of a kind, for `pandas.DataFrame`.

        A link is the `key` of its target, a set is a list, and a keyed field has a column per key.
        """
        fields = ["id", *self._rules._native.fields(kind), *derived]
        return {field: self._native.column(kind, field, keys=True, base=False) for field in fields}

    def to_csv(self, kind: str) -> str:
        """Returns the entities of a kind as the text of a data file."""
        return self._native.to_csv(kind)

    def export(self, folder: StrPath) -> None:
        """Writes a CSV file for each kind, which loads back as a game's data."""
        self._native.export(folder)

    def hash(self) -> str:
        """Returns a hash of all saved state. It is the same on any machine and in any language."""
        return self._native.hash()

    def column_hashes(self) -> dict[str, str]:
        """Returns a hash of each column, such as "Pop.size", to find where two worlds differ."""
        return self._native.column_hashes()

    def save(self, path: StrPath | None = None) -> bytes:
        """Returns the whole state as bytes, and also writes them to `path` if that is given."""
        save = self._native.save()
        if path is not None:
            _native.write_file(path, save)
        return save

    def copy(self) -> Self:
        """Returns an independent copy. This is cheap, because columns are copied on write."""
        copy = type(self).__new__(type(self))
        copy.__dict__.update(self.__dict__, _native=self._native.copy())
        return copy

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def _state(self) -> dict[str, Any]:
        return {"rules": self._rules, "save": self.save(), **self._settings}

    def _restore(self, rules: Rules, save: bytes, threads: int, evaluator: Evaluator) -> None:
        self._open(rules, save, None, threads, evaluator)

    def __repr__(self) -> str:
        counts = "".join(f", {self.count(kind):,} {kind}" for kind in self._rules.kinds)
        return f"<World at tick {self.ticks}{counts}>"
