"""Plays `bindings/transcript/script.txt`, whose README describes it, through the package."""

import dataclasses
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import ordain
from ordain import ChangeFeed, Choice, Entity, Formula, Rules, World


def parts_of(record: Any) -> dict[str, Any]:
    """Returns the parts of a result under the keys that the other languages give them."""
    if isinstance(record, dict):
        return record | {"display": str(record)} if isinstance(record, ordain.Tree) else record
    parts = {it.name.lstrip("_"): getattr(record, it.name) for it in dataclasses.fields(record)}
    if isinstance(record, ordain.Log | ordain.Emit | ordain.Event):
        parts["type"] = type(record).__name__.lower()
    return parts_of(parts.pop("diagnostic", {})) | parts


def show(value: Any) -> str:
    if value is None:
        return "none"
    if isinstance(value, bool | str):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, int | float | np.number):
        return f"{value:.6f}".rstrip("0").rstrip(".")
    if isinstance(value, Entity):
        return f"{value.kind}#{value.id}"
    if isinstance(value, list | tuple | np.ndarray):
        return "[" + ", ".join(map(show, value)) + "]"
    parts = sorted(parts_of(value).items())
    return "{" + ", ".join(f"{key}: {show(it)}" for key, it in parts if it is not None) + "}"


class Player:
    def __init__(self) -> None:
        self.rules = Rules.compile("")
        self.world = self.other = World(self.rules)
        self.save, self.feed = b"", ChangeFeed(self.rules)
        self.checkpoints: dict[str, ordain.Checkpoint] = {}
        self.spawned: Entity | None = None

    def play(self, line: str) -> str:
        command, *args = line.split(" | ")
        try:
            if change := self.changes().get(command):
                change(*args)
                return "ok"
            return show(self.questions()[command](*args))
        except ordain.Error as error:
            first = next(it for it in error.diagnostics if it.severity == "error")
            return f"error {error.code}: {first.message}"

    def value(self, word: str) -> Any:
        if word.startswith("["):
            return self.values(*filter(None, word[1:-1].split(",")))
        if "#" in word:
            kind, _, number = word.partition("#")
            return self.world.entity(kind, int(number))
        if word[0].isdigit():
            return float(word)
        return {"$": self.spawned, "none": None, "true": True, "false": False}.get(word, word)

    def values(self, *words: str) -> list[Any]:
        return [self.value(word) for word in words]

    def named(self, *words: str) -> dict[str, Any]:
        return {name: self.value(word) for name, word in (it.split("=") for it in words)}

    def keep(self, **state: Any) -> None:
        vars(self).update(state)

    def changes(self) -> dict[str, Callable[..., object]]:
        """The commands that have no result."""
        rules, world, value, keep = self.rules, self.world, self.value, self.keep
        functions = {"twice": lambda number: 2 * number}
        return {
            "load": lambda game, *mods: keep(
                rules=Rules.load(game, mods=mods, functions=functions)
            ),
            "compile": lambda text: keep(rules=Rules.compile(text)),
            "new": lambda seed: keep(world=World(rules, int(seed))),
            "empty": lambda seed: keep(world=World.empty(rules, int(seed))),
            "restore": lambda: keep(world=World.load(rules, self.save)),
            "reload": lambda drops: world.reload(rules, drop_unknown=value(drops)),
            "clone": lambda: keep(other=world.copy()),
            "swap": lambda: keep(world=self.other, other=world),
            "set_seed": lambda seed: setattr(world, "seed", int(seed)),
            "tick": world.tick,
            "accept_interrupted_tick": world.accept_interrupted_tick,
            "spawn_many": lambda kind, count: world.spawn_many(kind, int(count)),
            "set": lambda entity, field, it: world.set(value(entity), field, value(it)),
            "set_global": lambda name, it: world.__setitem__(name, value(it)),
            "fill": lambda kind, field, *rest: world.fill(kind, field, self.values(*rest)),
            "call": lambda effect, *rest: world.call(effect, *self.values(*rest)),
            "apply": lambda text, *rest: world.apply(text, **self.named(*rest)),
            "claim": lambda entity, it: world.claim(value(entity), is_claimed=value(it)),
            "choose": lambda event, id, it: world.choose(Choice(event, int(id), None, "", []), it),
            "set_language": world.set_language,
            "trace": lambda entity, field: world.trace(value(entity), field),
            "trace_global": lambda name: world.trace(None, name),
            "stop_tracing": world.stop_tracing,
            "feed": lambda: keep(feed=ChangeFeed(rules)),
            "feed_of": lambda *names: keep(feed=ChangeFeed(rules, names)),
            "checkpoint": lambda name: self.checkpoints.update({name: world.checkpoint()}),
            "roll_back": lambda name: world.roll_back(self.checkpoints[name]),
            "release": lambda name: self.checkpoints[name].release(),
        }

    def questions(self) -> dict[str, Callable[..., Any]]:
        rules, world, value, named = self.rules, self.world, self.value, self.named

        def query(call: Callable[..., Any]) -> Callable[..., Any]:
            return lambda text, *rest: call(text, **named(*rest))

        def action(call: Callable[..., Any]) -> Callable[..., Any]:
            return lambda entity, name, *rest: call(value(entity), name, *self.values(*rest))

        return {
            "check": self.check,
            "manifest": lambda: [rules.name, rules.version, rules.ticks],
            "packages": lambda: rules.packages,
            "overrides": lambda: rules.overrides,
            "missing_functions": lambda: rules.missing_functions,
            "languages": lambda: rules.languages,
            "actions": lambda: rules.actions,
            "schema": rules.schema,
            "digest": rules.digest,
            "package_digests": rules.package_digests,
            "run_tests": rules.run_tests,
            "formula": query(lambda text, **inputs: Formula(text, inputs).eval(**inputs)),
            "explain_formula": query(
                lambda text, **inputs: Formula(text, inputs).explain(**inputs)
            ),
            "warnings": lambda: world.warnings,
            "seed": lambda: world.seed,
            "ticks": lambda: world.ticks,
            "is_mid_tick": lambda: world.is_mid_tick,
            "is_interrupted": lambda: world.is_interrupted,
            "hash": world.hash,
            "column_hashes": world.column_hashes,
            "diff": lambda: self.other.diff(world),
            "count": world.count,
            "entities": world.entities,
            "entity": lambda kind, id: world.entity(kind, int(id)),
            "find": lambda kind, *key: world.find(kind, *self.values(*key)),
            "contains": lambda entity: value(entity) in world,
            "key": lambda entity: world.key(value(entity)),
            "get": lambda entity, field: world.get(value(entity), field),
            "global": world.__getitem__,
            "ids": lambda kind: world.column(kind, "id"),
            "column": world.column,
            "links": lambda kind, field: [it.id if it else 0 for it in world.column(kind, field)],
            "to_csv": world.to_csv,
            "eval": query(world.eval),
            "eval_typed": lambda text, name, ty, it: world.eval(
                text, {name: ty}, **{name: value(it)}
            ),
            "roll": query(world.roll),
            "explain": query(world.explain),
            "tooltip": query(world.tooltip),
            "faults": lambda: world.faults,
            "offers": lambda entity: world.offers(value(entity)),
            "offer": action(world.offer),
            "can": action(world.can),
            "take": action(world.take),
            "preview_action": action(world.preview_action),
            "preview": world.preview,
            "choices": lambda: world.choices,
            "translate": world.translate,
            "save": self.keep_save,
            "tick_phase": world.tick_phase,
            "tick_by_phases": self.tick_by_phases,
            "spawn": self.spawn,
            "destroy": lambda entity: world.destroy(value(entity)),
            "take_messages": world.take_messages,
            "take_faults": world.take_faults,
            "take_writes": world.take_writes,
            "changes": lambda: world.changes(self.feed),
        }

    def check(self, text: str) -> list[ordain.Diagnostic]:
        try:
            return Rules.compile(text).warnings
        except ordain.Error as error:
            return error.diagnostics

    def keep_save(self) -> int:
        self.save = self.world.save()
        return len(self.save)

    def spawn(self, kind: str, *fields: str) -> Entity:
        self.spawned = self.world.spawn(kind, **self.named(*fields))
        return self.spawned

    def tick_by_phases(self) -> list[str]:
        seen: list[str] = []
        while not seen or self.world.is_mid_tick:
            seen.append(f"{self.world.tick_phase().title} {self.world.hash()}")
        return seen


@pytest.mark.filterwarnings("ignore::ordain.DiagnosticWarning")
def test_python_gives_the_transcript(root: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(root / "bindings/transcript")
    script = Path("script.txt").read_text("utf-8").splitlines()
    player = Player()
    calls = [line for line in script if line and not line.startswith("#")]
    transcript = [it for line in calls for it in (f"> {line}", player.play(line))]
    assert transcript == Path("expected.txt").read_text("utf-8").splitlines()
