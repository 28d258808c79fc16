"""Compiled rules, and the recipe from which any process can compile them again."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any, Protocol, Self, TypeAlias

from . import _native
from ._folder import Folder
from ._records import Diagnostic, Entity, Limits, StrPath, Tree, warn

Functions: TypeAlias = Mapping[str, Callable[..., Any]]


class Frame(Protocol):
    """A data frame of pandas."""

    def to_csv(self, *, index: bool) -> str: ...


def as_csv(table: str | Frame) -> str:
    return table if isinstance(table, str) else table.to_csv(index=False)


@dataclass(frozen=True)
class Recipe:
    """All that rules are made from."""

    constants: dict[str, Any]
    functions: dict[str, Callable[..., Any]]
    limits: Limits | None
    sources: list[tuple[str, str]]
    data: dict[str, str]
    game: Folder | None = None
    mods: tuple[Folder, ...] = ()

    def compile(self) -> _native.Rules:
        with ExitStack() as cleanup:
            game = self.game.place(cleanup) if self.game else None
            return _native.Rules(self, game, [mod.place(cleanup) for mod in self.mods])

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
        mods: Iterable[StrPath] = (),
        constants: Mapping[str, Any] | None = None,
        functions: Functions | None = None,
        limits: Limits | None = None,
    ) -> Self:
        """Checks the game in a folder. The options are those of `compile`."""
        recipe = Recipe(dict(constants or {}), dict(functions or {}), limits, [], {})
        return cls._build(recipe, folder, mods)

    @classmethod
    def compile(
        cls,
        source: str | Mapping[str, str],
        *,
        mods: Iterable[StrPath] = (),
        data: Mapping[str, str | Frame] | None = None,
        constants: Mapping[str, Any] | None = None,
        functions: Functions | None = None,
        limits: Limits | None = None,
    ) -> Self:
        """Checks a text of declarations, or several by their names.

        Args:
            mods: The folders of mods.
            data: The first entities of each kind, as CSV text or a pandas data frame.
            constants: Other values for any `const`.
            functions: A callable for each `extern fn`. Its result must depend only on its
                arguments and on what it gets from `read`. An exception is a fault.
            limits: Bounds for rules from strangers.
        """
        sources = [("rules.ord", source)] if isinstance(source, str) else list(source.items())
        tables = {kind: as_csv(table) for kind, table in (data or {}).items()}
        recipe = Recipe(dict(constants or {}), dict(functions or {}), limits, sources, tables)
        return cls._build(recipe, None, mods)

    @classmethod
    def _build(cls, recipe: Recipe, folder: StrPath | None, mods: Iterable[StrPath]) -> Self:
        if isinstance(mods, str):
            raise TypeError(f"the mods are a list of folders, such as [{mods!r}]")
        mods = list(mods)
        # The engine reads first, as it says what is wrong with a folder and bounds its size.
        compiled = _native.Rules(recipe, folder, mods)
        warn(compiled.warnings())
        game = None if folder is None else Folder.read(folder)
        return cls(replace(recipe, game=game, mods=tuple(map(Folder.read, mods))), compiled)

    def with_constants(self, /, **constants: Any) -> Self:
        """The same rules, with other values for these constants."""
        return type(self)(self._recipe.with_constants(constants))

    @property
    def warnings(self) -> list[Diagnostic]:
        """What is legal but probably wrong."""
        return self._native.warnings()

    @property
    def packages(self) -> dict[str, str]:
        """The versions of the game and its mods, in load order."""
        return dict(self._native.packages())

    @property
    def overrides(self) -> list[Tree]:
        """All that mods override, disable and extend."""
        return self._native.overrides()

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
