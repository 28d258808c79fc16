"""Formulas that need no world."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import Functions, callables, of_type, whole
from ._pickles import Pickled
from ._records import Diagnostic, Limits, Outcome, Tree, warn


class Formula(Pickled):
    """A formula that is compiled once and evaluated many times, with inputs in order or by name.

    >>> Formula("max(strength * 2 - armor, 1)", ["strength", "armor"])(15, armor=4)
    26.0

    Args:
        text: The formula.
        inputs: The names of numeric inputs, or a dict with an example value for each input: text,
            a list, a dict, or any nesting of them.
        dialect: The language that it is written in.
        functions: Callables, by signatures such as "height(x: number): number".
        seed: Seeds the random draws. Each evaluation advances the generator, so each thread needs
            its own copy of a formula that draws.
        limits: Bounds on each evaluation.
    """

    def __init__(
        self,
        text: str,
        inputs: Iterable[str] | Mapping[str, Any] = (),
        *,
        dialect: Literal["ordain", "silvertree", "globe"] = "ordain",
        functions: Functions | None = None,
        seed: int = 0,
        limits: Limits | None = None,
    ) -> None:
        if isinstance(inputs, str):
            raise TypeError(f"the inputs are a list of names, such as [{inputs!r}]")
        examples = dict(inputs) if isinstance(inputs, Mapping) else dict.fromkeys(inputs, 0)
        of_type("limits", limits, Limits | None, "Limits")
        parts = {"text": text, "dialect": dialect, "examples": examples, "limits": limits}
        draws = _native.draws_of_seed(whole("seed", seed))
        self._restore(**parts, functions=callables(functions), draws=draws)
        warn(self.warnings)

    @property
    def text(self) -> str:
        """The formula's source text."""
        return str(self._parts["text"])

    @property
    def inputs(self) -> tuple[str, ...]:
        """The names of the inputs, in order."""
        return self._inputs

    @property
    def warnings(self) -> list[Diagnostic]:
        """The compiler's warnings: code that is legal but probably wrong."""
        return self._native.warnings()

    def __call__(self, /, *args: Any, **inputs: Any) -> Any:
        """Evaluates the formula. A fault, such as a division by zero, raises Error."""
        return self.eval(*args, **inputs).value

    def eval(self, /, *args: Any, **inputs: Any) -> Outcome:
        """Returns the formula's value, and the assignments made by Silver Tree's `set`."""
        return self._native.eval(self._named(args, inputs))

    def explain(self, /, *args: Any, **inputs: Any) -> Tree:
        """Explains the formula's value, using the draws that the next evaluation will make."""
        return self._native.explain(self._named(args, inputs))

    def each(self, /, *args: ArrayLike, **inputs: ArrayLike) -> NDArray[np.float64]:
        """Evaluates the formula over arrays of numbers, which broadcast. A faulting row is NaN."""
        arrays = [np.require(it, np.float64, "A") for it in self._in_order(args, inputs)]
        shape = np.broadcast_shapes(*(array.shape for array in arrays))
        columns = [(it if it.size == 1 else np.broadcast_to(it, shape)).ravel() for it in arrays]
        return self._native.each(columns, math.prod(shape)).reshape(shape)

    def sample(self, count: int, /, *args: float, **inputs: float) -> NDArray[np.float64]:
        """Evaluates the formula `count` times on the same inputs, to sample its random results."""
        columns = [np.array([it], np.float64) for it in self._in_order(args, inputs)]
        return self._native.each(columns, whole("count", count))

    def _in_order(self, args: tuple[Any, ...], inputs: dict[str, Any]) -> list[Any]:
        named = self._named(args, inputs)
        if missing := [name for name in self.inputs if name not in named]:
            raise TypeError(f"the input `{missing[0]}` is missing")
        return [named[name] for name in self.inputs]

    def _named(self, args: tuple[Any, ...], inputs: dict[str, Any]) -> dict[str, Any]:
        if len(args) > len(self.inputs):
            raise TypeError(f"it has {len(self.inputs)} inputs, but {len(args)} were given")
        for name in inputs:
            if name in self.inputs[: len(args)]:
                raise TypeError(f"the input `{name}` is given twice")
            if name not in self.inputs and not any(it.startswith(f"{name}.") for it in self.inputs):
                raise TypeError(f"it has no input `{name}`, only {list(self.inputs)}")
        return dict(zip(self.inputs, args, strict=False)) | inputs

    def _state(self) -> dict[str, Any]:
        return {**self._parts, "draws": self._native.draws()}

    def _restore(self, draws: int, **parts: Any) -> None:
        self._parts, self._inputs = parts, tuple(parts["examples"])
        self._native = _native.Formula(**parts, draws=draws)

    def __repr__(self) -> str:
        return f"Formula({self.text!r}, {list(self.inputs)})"
