"""Fleet battles in the ship ability language of SpaceTrace.

Results are dicts with the keys of the command's `--json`, which docs/fleet.md describes.
"""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

from . import _frames, _native
from ._arguments import StrPath, of_type, optional, whole
from ._format1 import recoded
from ._frames import Frame
from ._pickles import Pickled
from ._records import Diagnostic, warn

__all__ = ["Catalogue", "Fleet", "Side"]

Fleet: TypeAlias = str | Mapping[str, int]
Side: TypeAlias = Literal["attacker", "defender"]


class Catalogue(Pickled):
    """Checked ship types, from CSV text or a pandas data frame. It pickles.

    A fleet is text such as "100 fighter, 2 cruiser", or a dict of counts.
    """

    def __init__(self, table: str | bytes | Frame, *, name: str = "ships.csv") -> None:
        self._restore(name, _frames.table("table", table))
        warn(self.warnings)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Checks the ships in a file of CSV, TSV or JSON, or in a workbook."""
        return cls(Path(path).read_bytes(), name=os.fspath(path))

    @property
    def warnings(self) -> list[Diagnostic]:
        """Warnings about ship definitions that are legal but probably wrong."""
        return self._native.warnings()

    @property
    def ships(self) -> list[dict[str, Any]]:
        """A row for each ship type, with its "actions" described in English."""
        return self._native.ships()

    def battle(
        self,
        attacker: Fleet,
        defender: Fleet,
        *,
        seed: int = 0,
        first: Side | None = None,
        shuffle: bool = True,
        trace: bool = False,
    ) -> dict[str, Any]:
        """Fights one battle.

        `first` is the side that begins each phase, which is otherwise random. `trace` adds the
        "shots" to the result.
        """
        terms = _ships(attacker), _ships(defender), whole("seed", seed), first, shuffle
        return self._native.battle(terms, trace)

    def odds(
        self,
        attacker: Fleet,
        defender: Fleet,
        runs: int = 1000,
        *,
        seed: int = 0,
        first: Side | None = None,
        shuffle: bool = True,
        threads: int = 0,
    ) -> dict[str, Any]:
        """Fights `runs` battles, and returns the attacker's chances."""
        terms = _ships(attacker), _ships(defender), whole("seed", seed), first, shuffle
        return self._native.odds(terms, whole("runs", runs), whole("threads", threads))

    def balance(
        self,
        manpower: int | None = None,
        *,
        seed: int = 0,
        threads: int = 0,
        report: StrPath | None = None,
    ) -> dict[str, Any]:
        """Pits every ship type against every other. `report` is a path for an HTML page."""
        seed, threads = whole("seed", seed), whole("threads", threads)
        return self._native.balance(optional("manpower", manpower), seed, threads, report)

    def _state(self) -> dict[str, Any]:
        return self._source

    def _migrate(self, state: dict[str, Any]) -> dict[str, Any]:
        return state | {"csv": recoded(state["csv"])}

    def _restore(self, name: str, csv: bytes) -> None:
        self._source, self._native = {"name": name, "csv": csv}, _native.Catalogue(name, csv)

    def __repr__(self) -> str:
        return f"<Catalogue of {len(self.ships)} ship types>"


def _ships(fleet: Fleet) -> str | list[tuple[str, int]]:
    if isinstance(fleet, str):
        return fleet
    of_type("fleet", fleet, Mapping, "text or a dict of counts")
    return [(name, whole(name, count, bits=32)) for name, count in fleet.items()]
