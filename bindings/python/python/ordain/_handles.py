"""What a host keeps between calls of a world: change feeds and checkpoints."""

from collections.abc import Iterable
from typing import Self

from . import _native
from ._arguments import of_type
from ._rules import Rules


class ChangeFeed:
    """Says which fields a host follows, and remembers what `World.changes` has told it of them.

    It works with any world of its rules, across roll-backs, copies and loaded saves.

    Args:
        rules: The rules of those worlds.
        names: "Unit" is the stored fields of a kind, "Unit.id" only its spawning and destruction,
            "Unit.attack" one field, stat or derived field, and "gold" a global. The default is all
            globals and stored fields.
    """

    def __init__(self, rules: Rules, names: Iterable[str] | None = None) -> None:
        if isinstance(names, str):
            raise TypeError(f"the names are a list, such as [{names!r}]")
        of_type("rules", rules, Rules, "Rules")
        self._native = _native.ChangeFeed(rules._native, None if names is None else list(names))


class Checkpoint:
    """A point that a world can be rolled back to. Make one with `World.checkpoint`.

    The world records its changes until the checkpoint is released, dropped, or its `with` ends.
    """

    def __init__(self, native: _native.Checkpoint) -> None:
        self._native = native

    def release(self) -> None:
        """Ends the checkpoint, and leaves the world as it is."""
        self._native.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()
