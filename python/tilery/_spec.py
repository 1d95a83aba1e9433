"""What a function takes and returns."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    import numpy as np


class Spec(NamedTuple):
    """An input or an output."""

    name: str
    dtype: np.dtype[Any] | None
    """None if the module does not record it."""
    shape: tuple[int | str | None, ...] | None
    """A dynamic size is its name, or None. There is no shape for a scalar, or if the module records none."""
