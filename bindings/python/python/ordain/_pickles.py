"""A pickle names only public classes, and holds plain data under a format number."""

import pickle
from typing import Any

FORMAT = 2


class Pickled:
    """`_restore` takes as keywords what `_state` gave."""

    def _state(self) -> dict[str, Any]:
        raise NotImplementedError

    def _migrate(self, state: dict[str, Any]) -> dict[str, Any]:
        """Turns a state of format 1 into one of today's."""
        return state

    def __getstate__(self) -> tuple[int, dict[str, Any]]:
        return FORMAT, self._state()

    def __setstate__(self: Any, stored: tuple[int, dict[str, Any]]) -> None:
        if stored[0] > FORMAT:
            message = f"this pickle has format {stored[0]}, so it needs a later version of ordain"
            raise pickle.UnpicklingError(message)
        self._restore(**(self._migrate(stored[1]) if stored[0] == 1 else stored[1]))
