"""The parameters of a sweep that name a field of one entity or item, as "Kind:KEY.field"."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from . import _native
from ._folder import Folder
from ._records import Entity
from ._rules import Rules


@dataclass(frozen=True)
class Cell:
    kind: str
    key: str
    field: str
    is_of_item: bool

    @classmethod
    def parse(cls, name: str, rules: Rules) -> Self:
        kind, _, rest = name.partition(":")
        if "." not in rest:
            raise ValueError(f"`{name}` names no field; write `Kind:KEY.field`")
        # Both a key and a field, such as `stock.grain`, may hold dots.
        known = [it for it in rules._native.fields(kind) if rest.endswith(f".{it}")]
        field = max(known, key=len, default=rest.rpartition(".")[2])
        key = rest.removesuffix(f".{field}")
        return cls(kind, key, field, rules._native.check_cell(kind, key, field))


def patch(items: Mapping[Cell, Any], mods: Iterable[str]) -> Folder:
    """Returns a mod whose tables give items these values. It loads after the other `mods`."""
    depends = "".join(f'{json.dumps(name, ensure_ascii=False)} = "*"\n' for name in mods)
    manifest = f'name = "ordain-sweep"\nversion = "1.0.0"\n[depends]\n{depends}'
    files = {"ordain.toml": manifest.encode()}
    for kind in dict.fromkeys(cell.kind for cell in items):
        given = {
            (cell.key, cell.field): _written(cell, value)
            for cell, value in items.items()
            if cell.kind == kind
        }
        keys, fields = (list(dict.fromkeys(part)) for part in zip(*given, strict=True))
        rows = [[key, *(given.get((key, field)) for field in fields)] for key in keys]
        files[f"data/{kind}.csv"] = _native.write_table(kind, ["name", *fields], rows)
    return Folder("sweep", files)


def _written(cell: Cell, value: Any) -> Any:
    """Returns a value as a patch holds it. An empty cell there would change nothing."""
    parts = value if isinstance(value, list | tuple | set | frozenset) else [value]
    if any(isinstance(part, Entity | Mapping) for part in parts):
        name = f"{cell.kind}:{cell.key}.{cell.field}"
        raise TypeError(f"`{name}` takes numbers, bools, text, names of items, or a list of them")
    return "none" if value is None else value
