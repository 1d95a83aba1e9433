"""Turns a model, in any of the forms that Python has it in, into a `Model`."""

import os
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Protocol, TypeAlias, Unpack

from . import _jax, _native
from ._model import FilePath, Model, RunOptions, check_options, contexts_of, device_names, listed


class OnnxModel(Protocol):
    def SerializeToString(self) -> bytes: ...


class JaxExport(Protocol):
    def mlir_module(self) -> str: ...


class JaxLowering(Protocol):
    def as_text(self) -> str: ...


Source: TypeAlias = FilePath | bytes | bytearray | memoryview | OnnxModel | JaxExport | JaxLowering
ScopedFiles: TypeAlias = FilePath | Mapping[str, FilePath]


def path_or_content(model: Any) -> str | bytes:
    if isinstance(model, bytes | bytearray | memoryview):
        return bytes(model)
    if isinstance(model, str) and ("\n" in model or "func.func" in model) and not os.path.exists(model):
        return model.encode()
    if isinstance(model, str | os.PathLike):
        os.stat(model)
        return os.fsdecode(model)
    for method in ("SerializeToString", "mlir_module", "as_text"):
        if hasattr(model, method):
            content: str | bytes = getattr(model, method)()
            return content.encode() if isinstance(content, str) else content
    forms = "a path, bytes, MLIR text, an onnx.ModelProto or what jax.export returns"
    raise TypeError(f"a model is {forms}, not a {type(model).__name__}")


def _scoped(files: ScopedFiles | None) -> list[tuple[str, FilePath]]:
    return [] if files is None else list(files.items()) if isinstance(files, Mapping) else [("", files)]


def _check_export(exported: list[tuple[str, FilePath]], inputs: list[FilePath | bytes | None]) -> None:
    if len(exported) > 1:
        raise ValueError("export_parameters takes one file")
    files = [path for path in inputs if isinstance(path, str | os.PathLike) and os.path.exists(path)]
    for _, path in exported:
        if os.path.exists(path) and any(os.path.samefile(path, other) for other in files):
            raise ValueError(f"export_parameters would replace {path}, which is an input; name another file")


def compile(
    model: Source,
    *,
    target: str | Sequence[str] | None = None,
    shapes: Mapping[str, Sequence[int | None]] | None = None,
    dims: Mapping[str, int] | None = None,
    state: Mapping[str, str] | None = None,
    tuning_spec: FilePath | None = None,
    enable_passes: str | Sequence[str] = (),
    disable_passes: str | Sequence[str] = (),
    import_parameters: ScopedFiles | None = None,
    export_parameters: ScopedFiles | None = None,
    parameter_storage: Literal["original", "bf16", "f16"] = "original",
    object_paths: Sequence[FilePath] = (),
    strip_debug_info: bool = False,
    cache: bool = True,
    **options: Unpack[RunOptions],
) -> Model:
    """Compiles a model, or finds it in the cache, and loads it with the options of `tilery.load`.

    Args:
        model: The path or the bytes of an ONNX model or of MLIR, MLIR text, an `onnx.ModelProto`, or what
            `jax.export.export` or `jax.jit(f).lower` returns.
        target: One or more CPUs and GPUs, as `tilery compile --target` names them. By default, that of the device.
            With a target the module starts only at its first call, so it may be for another machine.
        shapes: Fixes the shapes of inputs. None leaves a dimension as it is.
        dims: Fixes every dimension of a name.
        state: Keeps inputs inside the module, where each call replaces them by outputs, as in
            `{"past_key_values.*": "present.*"}`.
        tuning_spec: A file such as `tilery tune` writes.
        enable_passes: Optional passes to run, each as `NAME` or `NAME=OPTIONS`.
        disable_passes: Optional passes to leave out.
        import_parameters: A file of weights to put into the module, or such files by their scopes.
        export_parameters: The file that the weights go to, out of the module, or `{scope: file}`.
        parameter_storage: The type of exported weights, where that is exact.
        object_paths: Folders with the object files of external kernels.
        strip_debug_info: Leaves out the names and places that errors show.
        cache: False neither reads nor writes the cache of compiled modules.
    """
    check_options(options)
    source = path_or_content(model)
    adapter = _jax.adapter(model) if hasattr(model, "module_kept_var_idx") and not state else None
    targets = [name for names in listed(target) for name in names.split(",")]
    imported, exported = _scoped(import_parameters), _scoped(export_parameters)
    _check_export(exported, [source, tuning_spec, *(path for _, path in imported)])
    settings = {
        "targets": targets or ([] if options.get("native_code", True) else ["vmvx"]),
        "devices": device_names(options),
        "shapes": [(name, [-1 if size is None else size for size in sizes]) for name, sizes in (shapes or {}).items()],
        "dims": list((dims or {}).items()),
        "state": [f"{inputs}={outputs}" for inputs, outputs in (state or {}).items()],
        "enable_passes": listed(enable_passes),
        "disable_passes": listed(disable_passes),
        "tuning_spec": tuning_spec,
        "object_paths": object_paths,
        "import_parameters": imported,
        "export_parameters": exported[0] if exported else None,
        "parameter_storage": parameter_storage,
        "strip_debug_info": strip_debug_info,
        "cache": cache,
    }
    module, remarks = _native.compile(source, settings)
    for remark in remarks:
        warnings.warn(remark, stacklevel=2)
    contexts = contexts_of(module, options, exported)
    # One that still waits for its parameters may be compiled only to be saved.
    if not targets and (options.get("parameters") or exported or not module.uses_parameters):
        contexts.start()
    return Model(module, contexts, adapter)
