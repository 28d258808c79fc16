"""Conquest maps in Conquer Club's XML or in `.map` files: checked, drawn and play-tested.

Results are dicts with the keys of the command's `--json`, which docs/conquest.md describes.
"""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

from . import _native
from ._arguments import StrPath, contents, optional, whole
from ._format1 import recoded
from ._pickles import Pickled
from ._records import Diagnostic, warn

__all__ = ["Map", "odds"]


class Map(Pickled):
    """A checked map, from XML or `.map` text. It pickles, and shows as a picture in a notebook."""

    def __init__(self, xml: str | bytes, *, name: str = "map.xml") -> None:
        self._restore(name, contents("xml", xml))
        warn(self.warnings)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Checks the map in a file."""
        return cls(Path(path).read_bytes(), name=os.fspath(path))

    @property
    def title(self) -> str:
        """The title that the map declares, or else the name of its file."""
        return self._native.names()[0]

    @property
    def territories(self) -> list[str]:
        """The names of the territories, in order."""
        return self._native.names()[1]

    @property
    def continents(self) -> list[str]:
        """The names of the continents, in order."""
        return self._native.names()[2]

    @property
    def warnings(self) -> list[Diagnostic]:
        """Warnings about parts of the map that are legal but probably wrong."""
        return self._native.warnings()

    @property
    def rules(self) -> str:
        """The map's transforms and border conditions, as Ordain source."""
        return self._native.rules()

    def simulate(
        self,
        games: int = 2000,
        *,
        players: int | None = None,
        spoils: Literal["none", "flat", "escalating"] = "escalating",
        round_limit: int | None = None,
        seed: int = 0,
        threads: int = 0,
        report: StrPath | None = None,
    ) -> dict[str, Any]:
        """Plays whole games between bots. `report` is a path for an HTML page of the results.

        By default, `round_limit` is twice the number of territories, and at least 200.
        """
        terms = {
            "games": whole("games", games, least=1, bits=32),
            "players": optional("players", players),
            "spoils": spoils,
            "round_limit": optional("round_limit", round_limit, least=1, bits=32),
            "seed": whole("seed", seed),
            "threads": whole("threads", threads),
            "report": report,
        }
        return self._native.simulate(terms)

    def begin_turn(self, state: Mapping[str, Any], *, seed: int = 0) -> dict[str, Any]:
        """Runs the start of a turn, including the map's transforms, on a game state."""
        return self._native.begin_turn(json.dumps(state, indent=1), whole("seed", seed))

    def draw(self, state: Mapping[str, Any] | None = None) -> str:
        """Draws the map as SVG, with a game state on it if one is given."""
        return self._native.draw(None if state is None else json.dumps(state, indent=1))

    def to_xml(self) -> str:
        """Returns the map as XML, which converts a `.map` file."""
        return self._native.to_xml()

    def _repr_svg_(self) -> str:
        return self.draw()

    def _state(self) -> dict[str, Any]:
        return self._source

    def _migrate(self, state: dict[str, Any]) -> dict[str, Any]:
        declares_encoding = re.match(rb"<\?xml[^>]*encoding", state["xml"])
        return state if declares_encoding else state | {"xml": recoded(state["xml"])}

    def _restore(self, name: str, xml: bytes) -> None:
        self._source, self._native = {"name": name, "xml": xml}, _native.Map(name, xml)

    def __repr__(self) -> str:
        return f"<Map {self.title!r} of {len(self.territories)} territories>"


def odds(attackers: int, defenders: int) -> dict[str, Any]:
    """Returns the exact odds of a battle. `attackers` includes the army that must stay behind."""
    return _native.odds(
        whole("attackers", attackers, bits=32), whole("defenders", defenders, bits=32)
    )
