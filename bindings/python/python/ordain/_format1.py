"""Migrates the files in a format 1 pickle, which was made when the parsers were less strict."""

import codecs
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from ._records import Diagnostic

# Python's cp1252 codec leaves five bytes undefined. They map to control characters, as in Latin-1.
_WINDOWS_1252 = "".join(bytes([it]).decode("cp1252", "ignore") or chr(it) for it in range(256))

_ENTRY = re.compile(r"-?[A-Za-z][\w-]* *=")


def recoded(contents: bytes) -> bytes:
    """Decodes the bytes as format 1 did, and returns the text as UTF-8."""
    if contents.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return contents.decode("utf-16").encode()
    if 0 in contents:
        is_little = contents[1::2].count(0) > contents[::2].count(0)
        return contents.decode("utf-16-le" if is_little else "utf-16-be").encode()
    try:
        return contents.decode("utf-8-sig").encode()
    except UnicodeDecodeError:
        return contents.decode("latin-1").translate(_WINDOWS_1252).encode()


def repair(
    diagnostics: Iterable[Diagnostic], homes: Mapping[Path, tuple[dict[str, bytes], str]]
) -> list[Diagnostic]:
    """Fixes the errors that format 1 tolerated, and returns the diagnostics that it fixed.

    `homes` maps a file's name in diagnostics to the dict and the key that hold its contents.
    """
    errors = [it for it in diagnostics if it.severity == "error" and Path(it.file or "") in homes]
    # Repair from the end backwards, so that no edit shifts the position of another.
    errors.sort(key=lambda it: (it.line or 0, it.column or 0), reverse=True)
    mended = []
    for error in errors:
        files, name = homes[Path(str(error.file))]
        if error.code == "bad-locale" and error.line is None:
            del files[name]
            mended.append(error)
        elif error.line is not None and name in files:
            lines = files[name].splitlines(keepends=True)
            _repair_line(error, lines, error.line - 1)
            if b"".join(lines) != files[name]:
                files[name] = b"".join(lines)
                mended.append(error)
    return mended


def _repair_line(error: Diagnostic, lines: list[bytes], at: int) -> None:
    line, column = lines[at].decode(), (error.column or 1) - 1
    before, rest = line[:column], line[column:]
    if error.code == "bad-locale":
        # Blank out the whole Fluent message. It could never be shown in full, so its fallback is
        # used instead.
        starts = [place for place, it in enumerate(lines) if _ENTRY.match(it.decode())]
        first = max((place for place in starts if place <= at), default=at)
        end = min((place for place in starts if place > at), default=len(lines))
        lines[first:end] = [b"\n"] * (end - first)
    elif error.code == "ambiguous-number":
        rest = re.sub(r"(\d+)[.,](\d)\d\d", _rounded, rest, count=1)
        lines[at] = (before + rest).encode()
    elif error.code == "bad-manifest":
        most = re.search(r"only to (\d+)", error.message)
        value = r"""^("[^"]*"|'[^']*'|[\w.+]+)"""
        lines[at] = (before + re.sub(value, most[1] if most else '"0"', rest)).encode()


def _rounded(number: re.Match[str]) -> str:
    return str(int(number[1]) + (number[2] >= "5"))
