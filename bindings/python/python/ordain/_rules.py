"""Compiled rules, and the recipe from which any process can compile them again."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol, Self, TypeAlias

from . import _native
from ._records import Diagnostic, Entity, Limits, StrPath, warn

Functions: TypeAlias = Mapping[str, Callable[..., Any]]


class Frame(Protocol):
    """A data frame of pandas."""

    def to_csv(self, *, index: bool) -> str: ...


def as_csv(table: str | Frame) -> str:
    return table if isinstance(table, str) else table.to_csv(index=False)


@dataclass(frozen=True)
class Recipe:
    """All that rules are made from. It holds a folder's files, as a worker may not see them."""

    folder: StrPath | None
    files: dict[str, bytes]
    sources: list[tuple[str, str]]
    data: dict[str, str]
    constants: dict[str, Any]
    functions: dict[str, Callable[..., Any]]
    limits: Limits | None

    def compile(self) -> _native.Rules:
        if self.folder is None:
            return _native.Rules(self)
        with TemporaryDirectory() as folder:
            for name, contents in self.files.items():
                Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, name).write_bytes(contents)
            return _native.Rules(replace(self, folder=folder))

    def with_constants(self, constants: Mapping[str, Any]) -> Self:
        return replace(self, constants={**self.constants, **constants})


class Rules:
    """A checked game. It never changes, any number of worlds share it, and it pickles.

    Make one with `Rules.load` or `Rules.compile`.
    """

    def __init__(self, recipe: Recipe, compiled: _native.Rules | None = None) -> None:
        if not isinstance(recipe, Recipe):
            raise TypeError("make rules with Rules.load(folder) or Rules.compile(text)")
        self._recipe = recipe
        self._native = compiled or recipe.compile()
        self.name, self.version, self.ticks = self._native.manifest()

    @classmethod
    def load(
        cls,
        folder: StrPath,
        *,
        constants: Mapping[str, Any] | None = None,
        functions: Functions | None = None,
        limits: Limits | None = None,
    ) -> Self:
        """Checks the game in a folder. The options are those of `compile`."""
        recipe = Recipe(folder, {}, [], {}, dict(constants or {}), dict(functions or {}), limits)
        compiled = _native.Rules(recipe)
        for path in Path(folder).rglob("*"):
            if path.suffix.lower() in (".ord", ".csv", ".toml") and path.is_file():
                recipe.files[path.relative_to(folder).as_posix()] = path.read_bytes()
        warn(compiled.warnings())
        return cls(recipe, compiled)

    @classmethod
    def compile(
        cls,
        source: str | Mapping[str, str],
        *,
        data: Mapping[str, str | Frame] | None = None,
        constants: Mapping[str, Any] | None = None,
        functions: Functions | None = None,
        limits: Limits | None = None,
    ) -> Self:
        """Checks a text of declarations, or several by their names.

        Args:
            data: The first entities of each kind, as CSV text or a pandas data frame.
            constants: Other values for any `const`.
            functions: A callable for each `extern fn`. Its result must depend only on its
                arguments and on what it gets from `read`. An exception is a fault.
            limits: Bounds for rules from strangers.
        """
        sources = [("rules.ord", source)] if isinstance(source, str) else list(source.items())
        tables = {kind: as_csv(table) for kind, table in (data or {}).items()}
        rules = cls(
            Recipe(None, {}, sources, tables, dict(constants or {}), dict(functions or {}), limits)
        )
        warn(rules.warnings)
        return rules

    def with_constants(self, /, **constants: Any) -> Self:
        """The same rules, with other values for these constants."""
        return type(self)(self._recipe.with_constants(constants))

    @property
    def warnings(self) -> list[Diagnostic]:
        """What is legal but probably wrong."""
        return self._native.warnings()

    @property
    def kinds(self) -> dict[str, list[str]]:
        """The stored fields of each kind."""
        return {kind: self._native.fields(kind) for kind in self._native.kinds()}

    @property
    def globals(self) -> list[str]:
        """The names of the globals."""
        return self._native.globals()

    def members(self, enum: str) -> list[str]:
        """The members of an enum, in order."""
        return self._native.members(enum)

    def __reduce__(self) -> tuple[type[Self], tuple[Recipe]]:
        return type(self), (self._recipe,)

    def __repr__(self) -> str:
        return f"<Rules {self.name!r} with the kinds {self._native.kinds()}>"


def read(entity: Entity, field: str) -> Any:
    """Inside a host function, reads a field as the calling statement sees it."""
    return _native.read(entity, field)
