"""Peoples that spread, split and conquer on a hex map. docs/globe.md describes the model file."""

import csv
import io
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arguments import StrPath, contents, of_type, optional, whole
from ._format1 import recoded
from ._pickles import Pickled
from ._records import Diagnostic, Tree, warn

__all__ = ["Census", "Globe", "Model"]


class Model(Pickled):
    """A checked model, from the text of its TOML. It pickles, but its images stay in `folder`.

    With `allow_links`, a link or an image's path may lead out of that folder.
    """

    def __init__(
        self,
        toml: str | bytes,
        *,
        name: str = "model.toml",
        folder: StrPath = ".",
        allow_links: bool = False,
    ) -> None:
        self._restore(name, contents("toml", toml), os.fspath(Path(folder).absolute()), allow_links)
        warn(self.warnings)

    @classmethod
    def load(cls, path: StrPath, *, allow_links: bool = False) -> Self:
        """Checks the model in a file."""
        toml, folder = Path(path).read_bytes(), Path(path).parent
        return cls(toml, name=os.fspath(path), folder=folder, allow_links=allow_links)

    @property
    def name(self) -> str:
        """The name that the model file declares."""
        return self._native.about()[0]

    @property
    def turns(self) -> int | None:
        """The length of a run in turns, from the model file; None if it sets none."""
        return self._native.about()[1]

    @property
    def warnings(self) -> list[Diagnostic]:
        """Warnings about parts of the model that are legal but probably wrong."""
        return self._native.warnings()

    def _state(self) -> dict[str, Any]:
        return self._source

    def _migrate(self, state: dict[str, Any]) -> dict[str, Any]:
        # Format 1 let a model's images lie outside its folder, so keep allowing that.
        return state | {"toml": recoded(state["toml"]), "allow_links": True}

    def _restore(self, name: str, toml: bytes, folder: str, allow_links: bool) -> None:
        self._source = {"name": name, "toml": toml, "folder": folder, "allow_links": allow_links}
        self._native = _native.Model(name, toml, folder, allow_links)

    def __repr__(self) -> str:
        return f"<Model {self.name!r}>"


@dataclass(frozen=True)
class Census:
    """The totals of a globe."""

    turn: int
    pops: int
    identities: int
    size: float
    faults: int


class Globe(Pickled):
    """A running simulation, new or loaded from `save`. It pickles, and displays as a map.

    The seed defaults to 0, or to that of the save. `threads` changes no result; 0 means one thread
    for each core.
    """

    def __init__(
        self, model: Model, seed: int | None = None, *, save: bytes | None = None, threads: int = 1
    ) -> None:
        self._restore(model, save, whole("threads", threads), optional("seed", seed))

    @property
    def model(self) -> Model:
        """The model that this globe runs."""
        return self._model

    def run(
        self,
        turns: int = 1,
        *,
        until: str | None = None,
        report: StrPath | None = None,
        colour_by: str | None = None,
    ) -> bool:
        """Runs turns, and returns whether they stopped because `until` became true for some pop.

        `report` is a path for an HTML page that replays the turns. `colour_by` works as in `png`.
        """
        known = {(fault.line, fault.column) for fault in self.faults}
        is_met = self._native.run(whole("turns", turns), until, report, colour_by)
        warn(fault for fault in self.faults if (fault.line, fault.column) not in known)
        return is_met

    @property
    def census(self) -> Census:
        """The globe's current totals."""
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
        """Explains a pop's next turn. `question` is a property, "migrate", "join" or "split"."""
        return self._native.explain(whole("pop", pop), question)

    def png(self, colour_by: str | None = None) -> bytes:
        """Draws the map as a PNG, coloured by identity or by a formula of a pop or a hex."""
        return self._native.png(colour_by)

    def hash(self) -> str:
        """Returns a hash of all the state that a save holds."""
        return self._native.hash()

    def save(self) -> bytes:
        """Returns the whole state as bytes, which `Globe(model, save=...)` loads."""
        return self._native.save()

    def _state(self) -> dict[str, Any]:
        return {"model": self._model, "save": self.save(), "threads": self._threads}

    def _restore(
        self, model: Model, save: bytes | None, threads: int, seed: int | None = None
    ) -> None:
        of_type("model", model, Model, "a Model, as from Model.load(path)")
        self._model, self._threads = model, threads
        self._native = _native.Globe(model._native, save, seed, threads)

    def _repr_png_(self) -> bytes:
        return self.png()

    def __repr__(self) -> str:
        return f"<Globe {self.model.name!r} with {self.census}>"
