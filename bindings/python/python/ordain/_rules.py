"""Compiled rules, and the recipe from which any process can compile them again."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

from . import _native
from ._arguments import Functions, StrPath, callables, contents, of_type
from ._folder import Folder
from ._format1 import recoded, repair
from ._frames import Frame, is_frame, refuse_nan, table
from ._pickles import Pickled
from ._records import Diagnostic, Entity, Error, Limits, TestOutcome, Tree, warn


@dataclass(frozen=True)
class Recipe:
    """All the inputs needed to compile a game's rules, in a form that can be pickled."""

    constants: dict[str, Any]
    functions: dict[str, Callable[..., Any]]
    limits: Limits | None
    sources: list[tuple[str, bytes]]
    data: dict[str, bytes]
    game: Folder | None = None
    mods: tuple[Folder, ...] = ()

    @classmethod
    def of_state(cls, game: Any, mods: list[Any], **rest: Any) -> Self:
        return cls(**rest, game=game and Folder(**game), mods=tuple(Folder(**mod) for mod in mods))

    def compile(self) -> _native.Rules:
        return _native.Rules(self, self.game, self.mods, False)

    def repair(self) -> bool:
        """Fixes errors that format 1 tolerated in the recipe's files. Returns True if it did."""
        homes = {Path(f"data/{kind}.csv"): (self.data, kind) for kind in self.data}
        for folder in filter(None, [self.game, *self.mods]):
            homes |= {Path(folder.path, name): (folder.files, name) for name in folder.files}
        try:
            self.compile()
        except Error as error:
            mended = repair(error.diagnostics, homes)
            warn(mended)
            return bool(mended)
        return False

    def with_constants(self, constants: Mapping[str, Any]) -> Self:
        return replace(self, constants={**self.constants, **constants})


class Rules(Pickled):
    """A compiled game. It is immutable, can be shared by any number of worlds, and pickles.

    Make one with `Rules.load` or `Rules.compile`.
    """

    def __init__(self, *_: object) -> None:
        raise TypeError("make rules with Rules.load(folder) or Rules.compile(text)")

    @classmethod
    def _of(cls, recipe: Recipe, compiled: _native.Rules | None = None) -> Self:
        rules = cls.__new__(cls)
        rules._recipe, rules._native = recipe, compiled or recipe.compile()
        return rules

    @classmethod
    def load(
        cls,
        folder: StrPath,
        *,
        mods: Iterable[StrPath] = (),
        constants: Mapping[str, Any] | None = None,
        functions: Functions | None = None,
        limits: Limits | None = None,
        allow_links: bool = False,
    ) -> Self:
        """Compiles the game in a folder. The options are those of `compile`."""
        recipe = Recipe(dict(constants or {}), callables(functions), limits, [], {})
        return cls._build(recipe, folder, mods, allow_links)

    @classmethod
    def compile(
        cls,
        source: str | bytes | Mapping[str, str | bytes],
        *,
        mods: Iterable[StrPath] = (),
        data: Mapping[str, str | bytes | Frame] | None = None,
        constants: Mapping[str, Any] | None = None,
        functions: Functions | None = None,
        limits: Limits | None = None,
        allow_links: bool = False,
    ) -> Self:
        """Compiles one source text, or a dict of them by file name. Bytes are decoded as a file.

        Args:
            mods: The folders of mods.
            data: The initial entities of each kind, as CSV text or a pandas data frame.
            constants: Values that override `const` declarations, by name.
            functions: A callable for each `extern fn`. Its result must depend only on its
                arguments and on what it gets from `read`. An exception is a fault.
            limits: Resource limits for untrusted rules.
            allow_links: Follow symbolic links out of the folders. A pickle then holds those files.
        """
        named = source if isinstance(source, Mapping) else {"rules.ord": source}
        sources = [(name, contents("source", text)) for name, text in named.items()]
        tables = {kind: table(kind, rows) for kind, rows in (data or {}).items()}
        recipe = Recipe(dict(constants or {}), callables(functions), limits, sources, tables)
        rules = cls._build(recipe, None, mods, allow_links)
        for kind, rows in (data or {}).items():
            if is_frame(rows):
                refuse_nan(kind, rows, rules._native)
        return rules

    @classmethod
    def _build(
        cls, recipe: Recipe, folder: StrPath | None, mods: Iterable[StrPath], allow_links: bool
    ) -> Self:
        if isinstance(mods, str | PathLike):
            raise TypeError(f"the mods are a list of folders, such as [{mods!r}]")
        mods = list(mods)
        of_type("limits", recipe.limits, Limits | None, "Limits")
        # Compile before copying the files, because the engine reports a bad folder clearly and
        # enforces the size limits.
        compiled = _native.Rules(recipe, folder, mods, allow_links)
        warn(compiled.warnings())
        game = None if folder is None else Folder.read(folder, allow_links=allow_links)
        kept = tuple(Folder.read(mod, allow_links=allow_links) for mod in mods)
        return cls._of(replace(recipe, game=game, mods=kept), compiled)

    def with_constants(self, /, **constants: Any) -> Self:
        """Returns these rules recompiled with other values for the given constants."""
        return self._of(self._recipe.with_constants(constants))

    @property
    def name(self) -> str:
        """The game's name from its manifest; empty if there is no manifest."""
        return self._native.manifest()[0]

    @property
    def version(self) -> str:
        """The game's version from its manifest; empty if there is no manifest."""
        return self._native.manifest()[1]

    @property
    def ticks(self) -> int | None:
        """The length of a run in ticks, from the manifest; None if it sets none."""
        return self._native.manifest()[2]

    @property
    def warnings(self) -> list[Diagnostic]:
        """The compiler's warnings: code that is legal but probably wrong."""
        return self._native.warnings()

    @property
    def packages(self) -> dict[str, str]:
        """The versions of the game and its mods, in load order."""
        return dict(self._native.packages())

    @property
    def overrides(self) -> list[Tree]:
        """Every declaration that a mod overrides, disables or extends."""
        return self._native.overrides()

    @property
    def kinds(self) -> dict[str, list[str]]:
        """The stored fields of each kind."""
        return {kind: self._native.fields(kind) for kind in self._native.kinds()}

    @property
    def globals(self) -> list[str]:
        """The names of the globals."""
        return self._native.globals()

    @property
    def actions(self) -> list[str]:
        """The names of the actions, in order."""
        return self._native.actions()

    @property
    def missing_functions(self) -> list[str]:
        """The name of each `extern fn` that was not supplied. A run that calls one raises Error."""
        return self._native.missing_functions()

    @property
    def languages(self) -> list[str]:
        """The languages that the game and its mods have Fluent files for."""
        return self._native.languages()

    def schema(self) -> dict[str, Any]:
        """Describes all that the rules declare, with the keys that `ordain schema` writes."""
        return self._native.schema()

    def digest(self) -> str:
        """Returns a digest of the rules, content, starting entities and limits.

        Comments, layout and translations do not change it. Peers compare it on joining.
        """
        return self._native.digest()

    def package_digests(self) -> dict[str, str]:
        """Returns a digest of the game and of each mod, in load order."""
        return self._native.package_digests()

    def run_tests(self) -> list[TestOutcome]:
        """Runs each `test` of the rules."""
        return self._native.run_tests()

    def members(self, enum: str) -> list[str]:
        """The members of an enum, in order."""
        return self._native.members(enum)

    def _state(self) -> dict[str, Any]:
        game, mods = self._recipe.game, self._recipe.mods
        folders = {"game": game and asdict(game), "mods": [asdict(mod) for mod in mods]}
        return vars(self._recipe) | folders

    def _migrate(self, state: dict[str, Any]) -> dict[str, Any]:
        folders = [folder for folder in [state["game"], *state["mods"]] if folder]
        for files in [state["data"], *(folder["files"] for folder in folders)]:
            files.update({name: recoded(text) for name, text in files.items()})
        state["sources"] = [(name, recoded(text)) for name, text in state["sources"]]
        # The recipe shares its dicts of files with `state`, so repairing it updates `state` too.
        recipe = Recipe.of_state(**state)
        while recipe.repair():
            pass
        return state

    def _restore(self, **state: Any) -> None:
        self._recipe = Recipe.of_state(**state)
        self._native = self._recipe.compile()

    def __repr__(self) -> str:
        return f"<Rules {self.name!r} with the kinds {self._native.kinds()}>"


def read(entity: Entity, field: str) -> Any:
    """Inside a host function, reads a field as the calling statement sees it."""
    return _native.read(entity, field)
