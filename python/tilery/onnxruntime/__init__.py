"""ONNX Runtime's Python interface on Tilery: write `import tilery.onnxruntime as ort`."""

from ._options import ExecutionMode, ExecutionOrder, GraphOptimizationLevel, RunOptions, SessionOptions
from ._providers import get_all_providers, get_available_providers, get_device
from ._session import InferenceSession, ModelMetadata, NodeArg
from ._values import IOBinding, OrtValue

__all__ = [
    "ExecutionMode",
    "ExecutionOrder",
    "GraphOptimizationLevel",
    "IOBinding",
    "InferenceSession",
    "ModelMetadata",
    "NodeArg",
    "OrtValue",
    "RunOptions",
    "SessionOptions",
    "disable_telemetry_events",
    "get_all_providers",
    "get_available_providers",
    "get_device",
    "get_version_string",
    "set_default_logger_severity",
    "set_default_logger_verbosity",
]
# The release whose interface this follows, since programs compare it. Tilery's own is `tilery.__version__`.
__version__ = "1.32.0"


def get_version_string() -> str:
    return __version__


def set_default_logger_severity(severity: int) -> None:
    """Has no effect: Tilery keeps no log."""


def set_default_logger_verbosity(verbosity: int) -> None:
    """Has no effect: Tilery keeps no log."""


def disable_telemetry_events() -> None:
    """Has no effect: Tilery sends nothing."""
