"""Peoples that spread, split and conquer on a hex map. docs/globe.md describes the model file."""

import csv
import io
import os
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._records import Diagnostic, StrPath, Tree, warn
from ._world import at_least

__all__ = ["Census", "Globe", "Model"]


class Model:
    """A checked model, from the text of its TOML. It pickles, but its images stay in `folder`."""

    def __init__(self, toml: str | bytes, name: str = "model.toml", folder: StrPath = ".") -> None:
        source = toml.encode() if isinstance(toml, str) else toml
        self.__setstate__((name, source, Path(folder).absolute()))
        warn(self.warnings)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Checks the model in a file."""
        return cls(Path(path).read_bytes(), os.fspath(path), Path(path).parent)

    def __getstate__(self) -> tuple[str, bytes, Path]:
        return self._source

    def __setstate__(self, source: tuple[str, bytes, Path]) -> None:
        self._source, self._native = source, _native.Model(*source)
        self.name, self.turns = self._native.about()
        self.warnings = self._native.warnings()

    def __repr__(self) -> str:
        return f"<Model {self.name!r}>"


class Census(NamedTuple):
    """The totals of a globe."""

    turn: int
    pops: int
    identities: int
    size: float
    faults: int


class Globe:
    """The state that turns change: new, or from a `save`. It pickles, and shows as a map.

    The seed is 0, or that of the save. `threads`, with 0 for one on each core, changes no result.
    """

    def __init__(
        self, model: Model, seed: int | None = None, *, save: bytes | None = None, threads: int = 1
    ) -> None:
        self.model, self._native = model, _native.Globe(model._native, save, seed, threads)
        self._threads = threads

    def run(
        self,
        turns: int = 1,
        *,
        until: str | None = None,
        report: StrPath | None = None,
        colour_by: str | None = None,
    ) -> bool:
        """Runs turns, and gives whether they ended because `until` came true for some pop.

        `report` is where to write a page that plays them back, coloured as `png` is.
        """
        known = {(fault.line, fault.column) for fault in self.faults}
        is_met = self._native.run(at_least(0, "turns", turns), until, report, colour_by)
        warn(fault for fault in self.faults if (fault.line, fault.column) not in known)
        return is_met

    @property
    def census(self) -> Census:
        """Its totals now."""
        return Census(*self._native.census())

    @property
    def faults(self) -> list[Diagnostic]:
        """A warning for each formula that has faulted."""
        return self._native.faults()

    def table(self, name: Literal["Pop", "Hex", "Identity"]) -> dict[str, NDArray[Any]]:
        """The columns that `--export` writes, for `pandas.DataFrame`. An empty cell is NaN."""
        header, *rows = csv.reader(io.StringIO(self._native.table(name).decode("utf-8-sig")))
        cells = np.array(rows, dtype=str).reshape(len(rows), len(header)).T
        return {
            title: column if title == "h3" else np.where(column == "", "nan", column).astype(float)
            for title, column in zip(header, cells, strict=True)
        }

    def explain(self, pop: int, question: str) -> Tree:
        """Why a pop does what it does next turn, for a property, "migrate", "join" or "split"."""
        return self._native.explain(pop, question)

    def png(self, colour_by: str | None = None) -> bytes:
        """The map, coloured by identity or by a formula of a pop or a hex."""
        return self._native.png(colour_by)

    def hash(self) -> str:
        """A digest of all that a save holds."""
        return self._native.hash()

    def save(self) -> bytes:
        """The whole state."""
        return self._native.save()

    def __getstate__(self) -> tuple[Model, bytes, int]:
        return self.model, self.save(), self._threads

    def __setstate__(self, state: tuple[Model, bytes, int]) -> None:
        self.model, save, self._threads = state
        self._native = _native.Globe(self.model._native, save, None, self._threads)

    def _repr_png_(self) -> bytes:
        return self.png()

    def __repr__(self) -> str:
        return f"<Globe {self.model.name!r} with {self.census}>"
