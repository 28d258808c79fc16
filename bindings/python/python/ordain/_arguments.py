"""Argument checks whose errors name the bad argument, which the native module's do not."""

import operator
import os
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

StrPath: TypeAlias = str | os.PathLike[str]
Functions: TypeAlias = Mapping[str, Callable[..., Any]]


def of_type(name: str, given: Any, wanted: Any, words: str) -> Any:
    if not isinstance(given, wanted):
        raise TypeError(f"`{name}` must be {words}, not {type(given).__name__}")
    return given


def whole(name: str, number: int, *, least: int = 0, bits: int = 64) -> int:
    try:
        number = operator.index(number)
    except TypeError:
        raise TypeError(f"`{name}` must be an int, not {type(number).__name__}") from None
    if number < least:
        raise ValueError(f"`{name}` must be at least {least}, not {number}")
    if number >> bits:
        raise ValueError(f"`{name}` must be below 2**{bits}")
    return number


def optional(name: str, number: int | None, *, least: int = 0, bits: int = 64) -> int | None:
    return None if number is None else whole(name, number, least=least, bits=bits)


def contents(name: str, given: str | bytes) -> bytes:
    """Returns text or bytes as a file's contents. The engine detects the encoding."""
    if not isinstance(given, str | bytes):
        advice = "; `load` takes a path" if isinstance(given, os.PathLike) else ""
        raise TypeError(f"`{name}` must be str or bytes, not {type(given).__name__}{advice}")
    return given.encode() if isinstance(given, str) else given


def callables(functions: Functions | None) -> dict[str, Callable[..., Any]]:
    named = (functions or {}).items()
    return {name: of_type(name, function, Callable, "a function") for name, function in named}
