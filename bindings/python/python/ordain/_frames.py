"""Reads pandas data frames and series by duck typing, without importing pandas."""

from collections.abc import Hashable, Iterable, Sequence
from numbers import Integral
from typing import Any, Protocol, TypeGuard

import numpy as np

from . import _native
from ._arguments import contents, of_type


class Frame(Protocol):
    """The part of a pandas data frame that this package uses."""

    @property
    def index(self) -> Any: ...

    def items(self) -> Iterable[tuple[Hashable, Any]]: ...


def is_frame(given: object) -> TypeGuard[Frame]:
    return all(hasattr(given, name) for name in ("columns", "index", "items"))


def table(name: str, given: str | bytes | Frame) -> bytes:
    """Returns a table as CSV bytes. The engine's writer formats a frame, so it loads losslessly."""
    if not is_frame(given):
        return contents(name, of_type(name, given, str | bytes, "CSV text or a data frame"))
    columns = _columns(given)
    rows = zip(*(_cells(values) for _, values in columns), strict=True)
    return _native.write_table(name, [title for title, _ in columns], list(rows))


def refuse_nan(kind: str, frame: Frame, rules: _native.Rules) -> None:
    """Raises ValueError if a column for a number field contains NaN.

    In other columns NaN is how pandas marks a missing value, but among numbers it means a failed
    calculation.
    """
    for title, values in _columns(frame):
        if rules.holds_numbers(kind, title):
            for label, value in zip(frame.index, values.array, strict=True):
                if isinstance(value, float | np.floating) and np.isnan(value):
                    raise ValueError(
                        f"`{title}` of `{kind}` is NaN in the row {label!r}; give a number, "
                        "or use `convert_dtypes()` to let missing numbers take the default"
                    )


def places(labels: Sequence[Any], wanted: Sequence[Any]) -> list[int]:
    """Returns the position in `labels` of each `wanted` label. The two sets must be equal."""
    found: dict[Any, int] = {}
    for place, label in enumerate(labels):
        if found.setdefault(label, place) != place:
            raise ValueError(f"the index has {label!r} twice")
    advice = "use `to_numpy()` to store the values in their order"
    for label in wanted:
        if label not in found:
            raise ValueError(f"the index lacks {label!r}; {advice}")
    if unknown := found.keys() - set(wanted):
        first = min(unknown, key=found.__getitem__)
        raise ValueError(f"the index has {first!r}, which names no entity; {advice}")
    return [found[label] for label in wanted]


def _columns(frame: Frame) -> list[tuple[str, Any]]:
    # Named index levels count as columns, because `set_index("name")` moves a column there.
    names = (name for name in frame.index.names if name is not None)
    levels = [(name, frame.index.get_level_values(name)) for name in names]
    return [(str(title), values) for title, values in [*levels, *frame.items()]]


def _cells(values: Any) -> list[object]:
    pairs = zip(values.array, values.isna(), strict=True)
    return [None if is_missing else _cell(value) for value, is_missing in pairs]


def _cell(value: object) -> object:
    if isinstance(value, set | frozenset):
        value = sorted(value)
    if isinstance(value, list | tuple | np.ndarray):
        return [None if element is None else _cell(element) for element in value]
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, float | np.floating):
        # Converting through text keeps a float32 of 0.1 from becoming 0.10000000149.
        return float(str(value))
    if isinstance(value, Integral) and abs(int(value)) < 2**53:
        return float(value)
    return str(value)
