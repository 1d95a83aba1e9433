"""ONNX Runtime's exceptions, each of which is also Tilery's own for the same fault."""

from ..._errors import CompileError, Error, InputError, RunError


class InvalidArgument(InputError):
    """The inputs, or the names of the outputs, are not the model's."""


class NoSuchFile(Error, FileNotFoundError):
    """There is no model at the path."""


class Fail(Error, RuntimeError):
    """A model cannot be loaded or run."""


class _Refused(Fail, CompileError):
    """Tilery does not tell damaged, invalid and unsupported models apart by class, so one stands for all."""


class RuntimeException(Fail, RunError):
    """A model failed while it ran."""


InvalidGraph = InvalidProtobuf = NotImplemented = _Refused
