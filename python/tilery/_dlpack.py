"""DLPack for bfloat16 and the 8-bit floats, which NumPy carries only as unsigned integers of their width."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ._native import relabel_dlpack

if TYPE_CHECKING:
    from numpy.typing import NDArray

# The codes of `DLDataTypeCode`.
_UNSIGNED = 1
_FLOAT8 = ("e3m4", "e4m3", "e4m3b11fnuz", "e4m3fn", "e4m3fnuz", "e5m2", "e5m2fnuz", "e8m0fnu")
_NAMES = {4: "bfloat16"} | {code: f"float8_{name}" for code, name in enumerate(_FLOAT8, 7)}
_CODES = {name: code for code, name in _NAMES.items()}
_TO_UNSIGNED = dict.fromkeys(_NAMES, _UNSIGNED)


class Relabelled:
    """Exports another object's memory under another type."""

    def __init__(self, source: Any, changes: dict[int, int]) -> None:
        self._source, self._changes = source, changes
        self._old_code: int | None = None

    def __dlpack__(self, **options: Any) -> Any:
        capsule = self._source.__dlpack__(**options)
        self._old_code = relabel_dlpack(capsule, self._changes)
        return capsule

    def __dlpack_device__(self) -> Any:
        return self._source.__dlpack_device__()


class AsIntegers(Relabelled):
    def __init__(self, source: object) -> None:
        super().__init__(source, _TO_UNSIGNED)

    @property
    def dtype_name(self) -> str | None:
        """The true type of what was exported, if that was changed."""
        return None if self._old_code is None else _NAMES.get(self._old_code)


def to_dlpack(array: NDArray[Any]) -> Any:
    """What any library's `from_dlpack` takes without a copy, even if the array is of bfloat16 or an 8-bit float."""
    code = _CODES.get(array.dtype.name)
    return array if code is None else Relabelled(array.view(f"u{array.itemsize}"), {_UNSIGNED: code})
