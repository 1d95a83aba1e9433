"""A compiled model that is ready to be called, and the options that it runs with."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any, TypeAlias, TypedDict, Unpack

from . import _native
from ._errors import InputError
from ._native import Function, Snapshot
from ._spec import Spec

FilePath: TypeAlias = str | os.PathLike[str]
Parameters: TypeAlias = FilePath | Mapping[str, Any] | Sequence["Parameters"]
# Makes a call of another form out of one with flat inputs and results.
Adapter: TypeAlias = Callable[[Function], Callable[..., Any]]


class RunOptions(TypedDict, total=False):
    device: str | Sequence[str] | None
    threads: int | None
    parameters: Parameters | None
    native_code: bool
    max_memory: int | None
    max_instructions: int | None


def listed(names: str | Sequence[str] | None) -> list[str]:
    return [] if names is None else [names] if isinstance(names, str) else list(names)


def device_names(options: RunOptions) -> list[str]:
    return ["local-task" if name == "cpu" else name for name in listed(options.get("device"))]


def check_options(options: RunOptions) -> None:
    for name in options.keys() - RunOptions.__annotations__.keys():
        raise TypeError(f"there is no option '{name}'")
    threads = options.get("threads")
    if threads is not None and not 1 <= threads <= 255:
        raise ValueError(f"threads must be from 1 to 255, not {threads}")


def _entries(parameters: Parameters, scope: str = "") -> Iterator[tuple[str, str | None, Any]]:
    """Each file or array, with its scope. Only an array has a key."""
    if isinstance(parameters, str | os.PathLike):
        yield scope, None, parameters
    elif isinstance(parameters, Mapping):
        for key, value in parameters.items():
            is_scope = isinstance(value, str | os.PathLike | Mapping | list | tuple)
            yield from _entries(value, key) if is_scope else [(scope, key, value)]
    elif isinstance(parameters, list | tuple):
        for part in parameters:
            yield from _entries(part, scope)
    else:
        raise TypeError(f"parameters are files, or arrays by their names, not a {type(parameters).__name__}")


def contexts_of(
    module: _native.Module, options: RunOptions, own_files: Sequence[tuple[str, FilePath]] = ()
) -> _native.Contexts:
    entries = list(_entries(options.get("parameters") or ()))
    if entries and not module.uses_parameters:
        advice = "compile it with export_parameters or import_parameters to give it others"
        warnings.warn(f"`parameters` has no effect, since the module holds all its weights; {advice}", stacklevel=3)
    files = [(scope, path) for scope, key, path in entries if key is None]
    settings = {
        "devices": device_names(options),
        "threads": options.get("threads"),
        "parameter_files": files or list(own_files),
        "parameter_arrays": [entry for entry in entries if entry[1] is not None],
        "native_code": options.get("native_code", True),
        "max_memory": options.get("max_memory"),
        "max_instructions": options.get("max_instructions"),
    }
    return _native.Contexts(module, settings)


class Model:
    """A module with its state, as `tilery.compile` and `tilery.load` return it.

    Any thread may call it. Calls take turns; those of its clones run side by side.
    """

    def __init__(self, module: _native.Module, contexts: _native.Contexts, adapter: Adapter | None = None) -> None:
        self._module, self._contexts, self._adapter = module, contexts, adapter
        self._functions = {function.name: function for function in contexts.functions()}
        only = next(iter(self._functions.values())) if len(self._functions) == 1 else None
        self._main = self._functions.get("main", only)
        self._call = adapter(self._main) if adapter and self._main else self._main

    @property
    def functions(self) -> Mapping[str, Function]:
        return MappingProxyType(self._functions)

    def __getitem__(self, name: str) -> Function:
        if name not in self._functions:
            raise KeyError(f"the model has no function '{name}'; it has {', '.join(self._functions) or 'none'}")
        return self._functions[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._functions)

    @property
    def main(self) -> Function:
        """The function `main`, or the only one."""
        if self._main is None:
            names = ", ".join(self._functions) or "none"
            raise InputError(f"the model has no function 'main'; choose one as model[name]: it has {names}")
        return self._main

    @property
    def inputs(self) -> tuple[Spec, ...]:
        return self.main.inputs

    @property
    def outputs(self) -> tuple[Spec, ...]:
        return self.main.outputs

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        """Calls `main` with inputs by position or name. Returns its result, or a tuple of several."""
        return (self._call or self.main)(*args, **kwargs)

    def run(self, inputs: Mapping[str, Any]) -> dict[str, Any]:
        """Calls `main` with inputs by name, and returns the results by name."""
        return self.main.run(inputs)

    @property
    def device(self) -> str:
        """`cpu`, or the name of the GPU that it runs on."""
        return self._contexts.start()[0]

    @property
    def threads(self) -> int:
        return self._contexts.start()[1]

    def save(self, path: FilePath) -> None:
        """Writes the module as a `.vmfb` file, whole or not at all. Its state and parameters are no part of it."""
        self._module.save(path)

    def __bytes__(self) -> bytes:
        return self._module.to_bytes()

    def clone(self) -> Model:
        """A model with the same code, weights and options, and with threads and a fresh state of its own."""
        return Model(self._module, self._contexts.again(side_by_side=False), self._adapter)

    def snapshot(self) -> Snapshot:
        """Copies the state."""
        return self._contexts.snapshot()

    def restore(self, snapshot: Snapshot) -> None:
        """Replaces the state. If the snapshot does not fit, nothing changes."""
        self._contexts.restore(snapshot)

    def __repr__(self) -> str:
        return f"<tilery.Model {'; '.join(map(repr, self._functions.values()))}>"


def load(module: FilePath | bytes | bytearray | memoryview, **options: Unpack[RunOptions]) -> Model:
    """Loads a `.vmfb` module from a path or from bytes. It holds machine code, so trust it as you would a program.

    Args:
        device: `cpu`, `cuda`, `hip`, `vulkan` or another that `tilery run --device` takes. By default, the best that
            the module was compiled for.
        threads: How many run kernels. By default, one for each core.
        parameters: Weights that the module does not hold: a file, arrays by their names, or a list of those. In a
            mapping, a key whose value is no array names a scope.
        native_code: False refuses a module that holds machine code.
        max_memory: The most bytes that the module may allocate.
        max_instructions: The most bytecode instructions in a call.
    """
    check_options(options)
    if isinstance(module, bytes | bytearray | memoryview):
        loaded = _native.Module.from_bytes(bytes(module))
    else:
        os.stat(module)
        loaded = _native.Module.open(module)
    contexts = contexts_of(loaded, options)
    contexts.start()
    return Model(loaded, contexts)
