"""The files of a game or a mod, kept so that a pickle needs no folder."""

import os
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from . import _native
from ._arguments import StrPath
from ._records import Error


@dataclass(frozen=True)
class Folder:
    path: str
    files: dict[str, bytes]

    @classmethod
    def read(cls, path: StrPath, *, allow_links: bool = False) -> Self:
        """Reads only the files that the engine uses, and skips the rest of the folder."""
        wanted = _native.package_files(path, allow_links)
        files = {file.relative_to(path).as_posix(): file.read_bytes() for file in wanted}
        return cls(os.fspath(path), files)

    def place(self, cleanup: ExitStack) -> StrPath:
        """Returns the path of a folder that holds these files.

        That is the original folder if it is unchanged, so that diagnostics show the real paths.
        Otherwise it is a temporary copy, which `cleanup` removes.
        """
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
        except (OSError, Error):
            return False
