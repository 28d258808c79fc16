"""The files of a game or a mod, kept so that a pickle needs no folder."""

import os
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from ._records import StrPath


@dataclass(frozen=True)
class Folder:
    path: str
    files: dict[str, bytes]

    @classmethod
    def read(cls, path: StrPath) -> Self:
        """Takes what the engine reads, and none of a notebook's other files."""
        files = {}
        for parent, folders, names in os.walk(path):
            folders[:] = filter(_is_visible, folders)
            for file in (Path(parent, name) for name in names if _is_visible(name)):
                inner = file.relative_to(path)
                if _is_read(inner) and file.is_file():
                    files[inner.as_posix()] = file.read_bytes()
        return cls(os.fspath(path), files)

    def place(self, cleanup: ExitStack) -> StrPath:
        """A folder with these files: their own while it has them, as diagnostics name it."""
        if self._is_unchanged():
            return self.path
        copy = Path(cleanup.enter_context(TemporaryDirectory()))
        for name, contents in self.files.items():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            (copy / name).write_bytes(contents)
        return copy

    def _is_unchanged(self) -> bool:
        try:
            return Path(self.path, "ordain.toml").is_file() and self.read(self.path) == self
        except OSError:
            return False


def _is_visible(name: str) -> bool:
    return not name.startswith((".", "~$"))


def _is_read(file: Path) -> bool:
    match file.suffix.lower():
        case ".ord":
            return True
        case ".ftl":
            return file.parts[0].lower() == "locale"
        case ".csv":
            return file.parent.as_posix().lower() == "data"
    return file.as_posix().lower() == "ordain.toml"
