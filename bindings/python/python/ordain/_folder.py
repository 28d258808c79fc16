"""The files of a game or a mod, kept so that a pickle needs no folder."""

import os
from dataclasses import dataclass
from typing import Self

from . import _native
from ._arguments import StrPath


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
