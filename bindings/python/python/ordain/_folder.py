"""The files of a game or a mod, kept so that a pickle needs no folder."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from ._arguments import StrPath


@dataclass(frozen=True)
class Folder:
    path: str
    files: dict[str, bytes]

    @classmethod
    def read(cls, path: StrPath) -> Self:
        """Takes what the engine reads, and none of a notebook's other files."""
        root = Path(path)
        wanted = [
            root / "ordain.toml",
            *_below(root, ".ord"),
            *(file for file in _below(root / "data", ".csv") if file.parent == root / "data"),
            *_below(root / "locale", ".ftl"),
        ]
        files = {file.relative_to(root).as_posix(): file.read_bytes() for file in wanted}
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
            return self.read(self.path) == self
        except OSError:
            return False


def _below(folder: Path, suffix: str) -> Iterator[Path]:
    """As in the engine, `folder` may be a link, but links to folders inside it are not followed."""
    for parent, folders, names in os.walk(folder):
        own = (name for name in folders if not Path(parent, name, "ordain.toml").is_file())
        folders[:] = filter(_is_visible, own)
        files = (Path(parent, name) for name in names if _is_visible(name))
        yield from (file for file in files if file.suffix.lower() == suffix and file.is_file())


def _is_visible(name: str) -> bool:
    return not name.startswith((".", "~$"))
