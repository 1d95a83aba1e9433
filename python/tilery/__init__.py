"""An ahead-of-time compiler and small runtime for machine-learning models.

>>> model = tilery.compile("model.onnx")
>>> probabilities = model(image)
"""

from pathlib import Path

from . import _native
from ._compile import compile
from ._dlpack import to_dlpack
from ._errors import CompileError, Error, InputError, InternalError, LoadError, RunError
from ._model import Model, load
from ._native import Function, Snapshot
from ._spec import Spec

__all__ = [
    "CompileError",
    "Error",
    "Function",
    "InputError",
    "InternalError",
    "LoadError",
    "Model",
    "RunError",
    "Snapshot",
    "Spec",
    "compile",
    "load",
    "to_dlpack",
]
__version__: str = _native.VERSION

_native.set_toolchain(Path(__file__).absolute().with_name("_llvm"))
