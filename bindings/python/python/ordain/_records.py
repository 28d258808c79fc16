"""The plain data that passes to and from the engine.

`build` makes these classes from the engine's records, and users pickle them. So a new field must
come last and have a default.
"""

import inspect
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self, TypeAlias

from ._arguments import optional


@dataclass(frozen=True, slots=True, order=True)
class Entity:
    """A world's handle to an entity. It stays valid across ticks, copies, saves and pickles.

    That of an item of content holds only under the rules that it came from.
    """

    kind: str
    id: int
    _bits: int = field(repr=False)


@dataclass(frozen=True)
class Diagnostic:
    """An error or a warning. It prints with an excerpt of its source."""

    severity: Literal["error", "warning"]
    code: str
    message: str
    file: str | None
    line: int | None
    column: int | None
    hints: tuple[str, ...]
    _display: str = field(repr=False)
    cell: str | None = None
    """The cell of a workbook, such as "Good!C7"."""

    def __str__(self) -> str:
        return self._display


class Error(Exception):
    """All the errors that one call found, together with any warnings."""

    def __init__(self, diagnostics: Sequence[Diagnostic]) -> None:
        super().__init__(diagnostics)
        self.diagnostics = list(diagnostics)

    @property
    def code(self) -> str:
        """The stable code of the first error, such as "unknown-name" or "limit"."""
        return next((it.code for it in self.diagnostics if it.severity == "error"), "")

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.diagnostics))


class DiagnosticWarning(UserWarning):
    """Something legal but probably wrong, or the first fault of a statement."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic)
        self.diagnostic = diagnostic


def warn(diagnostics: Iterable[Diagnostic]) -> None:
    """Issues warnings, attributed to the nearest caller outside this package."""
    for diagnostic in diagnostics:
        level, frame = 1, inspect.currentframe()
        while frame and frame.f_globals.get("__package__") == __package__:
            level, frame = level + 1, frame.f_back
        warnings.warn(DiagnosticWarning(diagnostic), stacklevel=level)


@dataclass(frozen=True)
class Fault:
    """A statement that faulted and was skipped `count` times. Other fields describe the first."""

    rule: str
    cause: str
    count: int
    entity: str | None
    tick: int
    diagnostic: Diagnostic = field(repr=False)


@dataclass(frozen=True)
class Log:
    """A message from a `log "text"` statement."""

    tick: int
    text: str


@dataclass(frozen=True)
class Emit:
    """A message from an `emit name(args)` statement."""

    tick: int
    name: str
    args: list[Any]


@dataclass(frozen=True)
class Event:
    """A message that an event with a title fired. `option` is the option drawn, if any."""

    tick: int
    name: str
    entity: Entity | None
    title: str
    option: str | None


Message: TypeAlias = Log | Emit | Event


@dataclass(frozen=True)
class Outcome:
    """The value of a formula, and what Silver Tree's `set` asks the host to assign."""

    value: Any
    set: dict[str, Any]
    warnings: Sequence[Diagnostic] = field(default=(), repr=False, compare=False)


class Tree(dict[str, Any]):
    """An explanation, a tooltip or a change. It prints as English, and is a dict of its parts."""

    def __init__(self, parts: Mapping[str, Any], display: str) -> None:
        super().__init__(parts)
        self._display = display

    def __repr__(self) -> str:
        return self._display

    def __reduce__(self) -> tuple[type[Self], tuple[dict[str, Any], str]]:
        return type(self), (dict(self), self._display)


@dataclass(frozen=True)
class Option:
    """One option of a choice. `condition` explains the value of the option's `where` clause."""

    name: str
    text: str
    is_open: bool
    condition: Tree | None = field(repr=False)


@dataclass(frozen=True)
class Choice:
    """An event of a claimed entity, which waits for `World.choose`."""

    event: str
    id: int
    entity: Entity | None
    title: str
    options: list[Option]


@dataclass(frozen=True)
class Offer:
    """An action with its arguments, as on a button. An argument that you must give is None."""

    action: str
    args: list[Any]
    title: str
    open: bool
    reasons: list[str]
    weight: float


@dataclass(frozen=True)
class Taken:
    """What has come of `World.take`. It is true if the action was done; if not, nothing changed."""

    done: bool
    outcome: Literal["done", "not-offered", "closed", "faulted"]
    reasons: list[str]
    fault: str | None

    def __bool__(self) -> bool:
        return self.done


@dataclass(frozen=True)
class Preview:
    """What an action would do. It prints as its changes, and keeps up to 1,000 for each field."""

    changes: list[Tree]
    messages: list[Message]
    faults: list[Fault]
    _display: str
    taken: Taken | None = None
    """What `World.take` would return, if this is from `World.preview_action`."""
    omitted: int = 0
    """How many further changes were left out of `changes`."""

    def __repr__(self) -> str:
        return self._display


@dataclass(frozen=True)
class Phase:
    """A part of a tick that has just run, such as a rule, with the rows and work that it took."""

    title: str
    package: str
    rows: int
    work: int
    is_last: bool


@dataclass(frozen=True)
class Write:
    """A change of a traced field, and what it was made `by`. It prints as a line of English."""

    tick: int
    target: str
    before: Any
    after: Any
    by: str
    file: str | None
    line: int | None
    _display: str = field(repr=False)

    def __str__(self) -> str:
        return self._display


@dataclass(frozen=True)
class Failure:
    """An `expect` that did not hold, or the limit that stopped a test."""

    explanation: Tree | None
    diagnostic: Diagnostic


@dataclass(frozen=True)
class TestOutcome:
    """What has come of a `test` of the rules. It has passed if it has no failure."""

    # Without this, pytest would take the class for a group of tests.
    __test__ = False

    name: str
    failures: list[Failure]
    faults: list[Fault]
    messages: list[Message]


@dataclass(frozen=True, kw_only=True)
class Limits:
    """Resource limits for rules. They replace all of a manifest's; None means the default."""

    work: int | None = None
    memory: int | None = None
    nesting: int | None = None
    source: int | None = None
    value_size: int | None = None
    reactions: int | None = None

    def __post_init__(self) -> None:
        for name, most in vars(self).items():
            optional(name, most, bits=32 if name in ("nesting", "reactions") else 64)


_CLASSES: dict[str, Any] = {
    "Choice": Choice,
    "ChoiceOption": Option,
    "Diagnostic": Diagnostic,
    "Failure": Failure,
    "Fault": Fault,
    "Offer": Offer,
    "Outcome": Outcome,
    "Phase": Phase,
    "Preview": Preview,
    "Taken": Taken,
    "TestOutcome": TestOutcome,
    "Write": Write,
    # A message is known by its `type`.
    "emit": Emit,
    "event": Event,
    "log": Log,
}


def build(name: str, parts: dict[str, Any]) -> Any:
    """Makes the object for the engine's record of this name. One that has no class is a dict."""
    made = _CLASSES.get(parts.pop("type") if name == "Message" else name)
    if made is None:
        display = parts.pop("display", None)
        return parts if display is None else Tree(parts, display)
    if made in (Fault, Failure):
        own = {key: parts.pop(key) for key in made.__match_args__ if key != "diagnostic"}
        return made(**own, diagnostic=build("Diagnostic", parts))
    if made is Diagnostic:
        parts["hints"] = tuple(parts["hints"])
    if "display" in parts:
        parts["_display"] = parts.pop("display")
    return made(**parts)
