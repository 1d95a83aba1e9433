"""Element types as dtypes, and dense arrays of whatever the native code cannot borrow as it is."""

from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from . import _dlpack
from ._errors import InputError

_WIDTHS = (2, 4, 8, 16, 32, 64)
_SMALL_FLOATS = (
    *("8E5M2", "8E4M3FN", "8E5M2FNUZ", "8E4M3FNUZ", "8E8M0FNU", "8E4M3", "8E3M4", "8E4M3B11FNUZ"),
    *("6E2M3FN", "6E3M2FN", "4E2M1FN"),
)
# MLIR's spelling of each element type, by the name of its dtype.
_ELEMENTS = {
    "bool": "i1",
    "bfloat16": "bf16",
    "complex64": "complex<f32>",
    "complex128": "complex<f64>",
    **{f"float{bits}": f"f{bits}" for bits in (16, 32, 64)},
    **{f"int{bits}": f"si{bits}" for bits in _WIDTHS},
    **{f"uint{bits}": f"ui{bits}" for bits in _WIDTHS},
    **{f"float{name[0]}_{name[1:].lower()}": f"f{name}" for name in _SMALL_FLOATS},
}
_DTYPE_NAMES = {element: name for name, element in _ELEMENTS.items()} | {f"i{bits}": f"int{bits}" for bits in _WIDTHS}


def element_of(dtype: np.dtype[Any]) -> str | None:
    return _ELEMENTS.get(dtype.name) if dtype.isnative else None


def dtype_of(element: str, size: int) -> np.dtype[Any]:
    """A type that NumPy lacks, such as `i3`, lies in the low bits of an unsigned integer."""
    return named(_DTYPE_NAMES.get(element, f"uint{size * 8}"))


def named(name: str) -> np.dtype[Any]:
    dtype: np.dtype[Any] = np.dtype(getattr(ml_dtypes, name, name))
    return dtype


def from_dlpack(source: object) -> NDArray[Any]:
    carrier = _dlpack.AsIntegers(source)
    array: NDArray[Any] = np.from_dlpack(carrier)
    return array if carrier.dtype_name is None else array.view(named(carrier.dtype_name))


def from_numbers(numbers: object, dtype: np.dtype[Any]) -> NDArray[Any]:
    """Floats may be rounded, but no number changes otherwise."""
    given = np.asarray(numbers)
    if given.size and given.dtype.kind not in ("biufc" if dtype.kind == "c" else "biufV"):
        raise TypeError(f"{given.dtype} cannot become {dtype}")
    if "float" in dtype.name or dtype.kind == "c":
        return given.astype(dtype)
    # As objects, since NumPy would hold integers on both sides of 2**63 as floats.
    exact = np.asarray(numbers, object)
    converted: NDArray[Any] = exact.astype(dtype)
    if converted.tolist() != exact.tolist():
        raise ValueError(f"its numbers do not fit {dtype}")
    return converted


def dense(value: object, what: str, wanted: np.dtype[Any] | None) -> NDArray[Any]:
    """A row-major array in native byte order, which is a copy only if it must be. An array keeps its type."""
    try:
        if isinstance(value, int | float | complex | list | tuple) and wanted is not None:
            array = from_numbers(value, wanted)
        elif hasattr(value, "__dlpack__") and not isinstance(value, np.ndarray):
            array = from_dlpack(value)
        else:
            array = np.asarray(value)
    except (BufferError, OverflowError, RuntimeError, TypeError, ValueError) as error:
        raise InputError(f"{what} cannot be read as an array: {error}") from error
    if array.dtype.name not in _ELEMENTS:
        kind = f"an array of {array.dtype}" if isinstance(value, np.ndarray) else f"a {type(value).__name__}"
        raise InputError(f"{what} must be an array of numbers, but it is {kind}")
    return np.asarray(array, array.dtype if array.dtype.isnative else array.dtype.newbyteorder("="), order="C")
