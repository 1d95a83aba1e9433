import os
from collections.abc import Mapping, Sequence
from typing import Any, Self, TypeAlias, final

from numpy.typing import NDArray

from ._spec import Spec

__all__ = [
    "VERSION",
    "Contexts",
    "Function",
    "Module",
    "Snapshot",
    "command_line",
    "compile",
    "has_gpu",
    "onnx_metadata",
    "relabel_dlpack",
    "set_toolchain",
]

_Path: TypeAlias = str | os.PathLike[str]

VERSION: str

@final
class Function:
    """A function of a loaded model."""

    @property
    def name(self) -> str: ...
    @property
    def inputs(self) -> tuple[Spec, ...]: ...
    @property
    def outputs(self) -> tuple[Spec, ...]: ...
    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        """Takes inputs by position or name. Returns the result, a tuple of several, or None."""

    def run(self, inputs: Mapping[str, Any]) -> dict[str, Any]:
        """Takes a mapping from names to inputs, and returns one from names to results."""

    def fetch(self, inputs: Mapping[str, Any], outputs: Sequence[str] | None = None) -> list[Any]:
        """As `run`, and returns a list of the results with these names. With no names, it has all."""

@final
class Snapshot:
    """The state that a model had at one time. No later call changes it."""

    @staticmethod
    def load(path: _Path) -> Snapshot: ...
    def save(self, path: _Path) -> None: ...
    def arrays(self) -> dict[str, NDArray[Any]]: ...

@final
class Module:
    @staticmethod
    def open(path: _Path) -> Module: ...
    @staticmethod
    def from_bytes(data: bytes) -> Module: ...
    @property
    def uses_parameters(self) -> bool: ...
    def to_bytes(self) -> bytes: ...
    def save(self, path: _Path) -> None: ...

@final
class Contexts:
    def __new__(cls, module: Module, settings: Mapping[str, object]) -> Self: ...
    def again(self, side_by_side: bool) -> Contexts: ...
    def start(self) -> tuple[str, int]: ...
    def functions(self) -> list[Function]: ...
    def snapshot(self) -> Snapshot: ...
    def restore(self, snapshot: Snapshot) -> None: ...

def command_line(words: Sequence[str]) -> int: ...
def compile(model: str | bytes, settings: Mapping[str, object]) -> tuple[Module, list[str]]: ...
def has_gpu(device: str) -> bool: ...
def onnx_metadata(model: str | bytes) -> dict[str, Any]: ...
def relabel_dlpack(capsule: object, changes: dict[int, int]) -> int: ...
def set_toolchain(folder: _Path) -> None: ...
