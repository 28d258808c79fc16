"""Conquest maps in Conquer Club's XML: checked, drawn and play-tested.

Results are dicts with the keys of the command's `--json`, which docs/conquest.md describes.
"""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

from . import _native
from ._records import StrPath, warn
from ._world import at_least

__all__ = ["Map", "odds"]


class Map:
    """A checked map, from the text of its XML. It pickles, and shows as a picture in a notebook."""

    def __init__(self, xml: str | bytes, name: str = "map.xml") -> None:
        self.__setstate__((name, xml.encode() if isinstance(xml, str) else xml))
        warn(self.warnings)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Checks the map in a file."""
        return cls(Path(path).read_bytes(), os.fspath(path))

    @property
    def rules(self) -> str:
        """Its transforms and border conditions, as Ordain source."""
        return self._native.rules()

    def simulate(
        self,
        games: int = 2000,
        *,
        players: int | None = None,
        spoils: Literal["none", "flat", "escalating"] = "escalating",
        round_limit: int = 200,
        seed: int = 0,
        threads: int = 0,
        report: StrPath | None = None,
    ) -> dict[str, Any]:
        """Plays whole games between bots. `report` is where to write a page of the figures."""
        games, round_limit = at_least(1, "games", games), at_least(1, "round_limit", round_limit)
        terms = {"games": games, "players": players, "spoils": spoils, "round_limit": round_limit}
        return self._native.simulate({**terms, "seed": seed, "threads": threads, "report": report})

    def begin_turn(self, state: Mapping[str, Any], *, seed: int = 0) -> dict[str, Any]:
        """Runs the transforms, and all else that begins a turn, on a state."""
        return self._native.begin_turn(json.dumps(state, indent=1), seed)

    def draw(self, state: Mapping[str, Any] | None = None) -> str:
        """The map, or a state on it, as SVG."""
        return self._native.draw(None if state is None else json.dumps(state, indent=1))

    def _repr_svg_(self) -> str:
        return self.draw()

    def __getstate__(self) -> tuple[str, bytes]:
        return self._source

    def __setstate__(self, source: tuple[str, bytes]) -> None:
        self._source, self._native = source, _native.Map(*source)
        self.title, self.territories, self.continents = self._native.names()
        self.warnings = self._native.warnings()

    def __repr__(self) -> str:
        return f"<Map {self.title!r} of {len(self.territories)} territories>"


def odds(attackers: int, defenders: int) -> dict[str, Any]:
    """The exact chance that a territory's armies, of which one stays behind, win a battle."""
    return _native.odds(attackers, defenders)
