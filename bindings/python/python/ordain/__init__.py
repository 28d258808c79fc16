"""A rules engine for strategy and simulation games: checked, fast, and bit-exact.

>>> import ordain
>>> world = ordain.World(ordain.Rules.compile("global gold = 0; rule mine { gold += 2 }"))
>>> world.tick(3)
>>> world["gold"]
6.0

`Rules` are compiled once, and a `World` runs them. `sweep` runs many worlds, and `Formula` needs
none. The kits are `ordain.conquest`, `ordain.fleet` and `ordain.globe`.
"""

from . import _native, conquest, fleet, globe
from ._formula import Formula
from ._handles import ChangeFeed, Checkpoint
from ._records import (
    Choice,
    Diagnostic,
    DiagnosticWarning,
    Emit,
    Entity,
    Error,
    Event,
    Failure,
    Fault,
    Limits,
    Log,
    Offer,
    Option,
    Outcome,
    Phase,
    Preview,
    Taken,
    TestOutcome,
    Tree,
    Write,
)
from ._rules import Rules, read
from ._sweep import sweep
from ._world import World

__version__ = _native.VERSION

__all__ = [
    "ChangeFeed",
    "Checkpoint",
    "Choice",
    "Diagnostic",
    "DiagnosticWarning",
    "Emit",
    "Entity",
    "Error",
    "Event",
    "Failure",
    "Fault",
    "Formula",
    "Limits",
    "Log",
    "Offer",
    "Option",
    "Outcome",
    "Phase",
    "Preview",
    "Rules",
    "Taken",
    "TestOutcome",
    "Tree",
    "World",
    "Write",
    "conquest",
    "fleet",
    "globe",
    "read",
    "sweep",
]

# Report the public names as members of `ordain`, so that pickles, tracebacks and `help` never
# mention a private module.
for _public in map(globals().__getitem__, __all__):
    if callable(_public):
        _public.__module__ = __name__
