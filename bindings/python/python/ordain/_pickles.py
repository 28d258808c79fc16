"""Versioned pickling. A pickle names only public classes, and holds plain data."""

import pickle
from typing import Any

FORMAT = 2


class Pickled:
    """Base class for pickling. A subclass's `_restore` takes the dict from `_state` as keywords."""

    def _state(self) -> dict[str, Any]:
        raise NotImplementedError

    def _migrate(self, state: dict[str, Any]) -> dict[str, Any]:
        """Converts a state of format 1 to the current format."""
        return state

    def __getstate__(self) -> tuple[int, dict[str, Any]]:
        return FORMAT, self._state()

    def __setstate__(self: Any, stored: tuple[int, dict[str, Any]]) -> None:
        if stored[0] > FORMAT:
            message = f"this pickle has format {stored[0]}, so it needs a later version of ordain"
            raise pickle.UnpicklingError(message)
        self._restore(**(self._migrate(stored[1]) if stored[0] == 1 else stored[1]))
