"""Fleet battles in the ship ability language of SpaceTrace.

Results are dicts with the keys of the command's `--json`, which docs/fleet.md describes.
"""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

from . import _native
from ._records import StrPath, warn
from ._rules import Frame, as_csv
from ._world import at_least

__all__ = ["Catalogue", "Fleet", "Side"]

Fleet: TypeAlias = str | Mapping[str, int]
Side: TypeAlias = Literal["attacker", "defender"]


class Catalogue:
    """Checked ship types, from CSV text or a pandas data frame. It pickles.

    A fleet is text such as "100 fighter, 2 cruiser", or a dict of counts.
    """

    def __init__(self, table: str | bytes | Frame, name: str = "ships.csv") -> None:
        self.__setstate__((name, table if isinstance(table, bytes) else as_csv(table).encode()))
        warn(self.warnings)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Checks the ships in a file."""
        return cls(Path(path).read_bytes(), os.fspath(path))

    @property
    def ships(self) -> list[dict[str, Any]]:
        """A row for each type, with its "actions" in English."""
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
        """Fights once. `first` begins each phase in place of a draw; `trace` adds the "shots"."""
        return self._native.battle(
            (_ships(attacker), _ships(defender), seed, first, shuffle), trace
        )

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
        """Fights many times, and gives the attacker's chances."""
        terms = _ships(attacker), _ships(defender), seed, first, shuffle
        return self._native.odds(terms, runs, threads)

    def balance(
        self,
        manpower: int | None = None,
        *,
        seed: int = 0,
        threads: int = 0,
        report: StrPath | None = None,
    ) -> dict[str, Any]:
        """Pits every type against every other. `report` is where to write a page of the duels."""
        return self._native.balance(manpower, seed, threads, report)

    def __getstate__(self) -> tuple[str, bytes]:
        return self._source

    def __setstate__(self, source: tuple[str, bytes]) -> None:
        self._source, self._native = source, _native.Catalogue(*source)
        self.warnings = self._native.warnings()

    def __repr__(self) -> str:
        return f"<Catalogue of {len(self.ships)} ship types>"


def _ships(fleet: Fleet) -> str | list[tuple[str, int]]:
    if isinstance(fleet, str):
        return fleet
    return [(name, at_least(0, name, count)) for name, count in fleet.items()]
