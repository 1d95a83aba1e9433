"""A session: a model that is compiled when it is opened."""

import os
import threading
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .. import _native
from .._compile import compile
from .._errors import CompileError, InputError, LoadError, RunError
from .._model import FilePath, Model
from .._spec import Spec
from . import _providers
from ._options import RunOptions, SessionOptions
from ._providers import Provider
from ._values import IOBinding, OrtValue, type_text
from .capi.onnxruntime_pybind11_state import Fail, InvalidArgument, InvalidGraph, NoSuchFile, RuntimeException


@dataclass(frozen=True)
class NodeArg:
    name: str
    type: str
    shape: list[int | str | None]


@dataclass(frozen=True)
class ModelMetadata:
    version: int
    custom_metadata_map: dict[str, str]
    producer_name: str
    domain: str
    description: str
    graph_name: str
    graph_description: str


def _node_args(specs: Sequence[Spec]) -> list[NodeArg]:
    return [NodeArg(name, "" if dtype is None else type_text(dtype), list(shape or ())) for name, dtype, shape in specs]


class InferenceSession:
    """Compiles an ONNX model, or finds it in the cache, and runs it. Any thread may call `run`."""

    def __init__(
        self,
        path_or_bytes: FilePath | bytes,
        sess_options: SessionOptions | None = None,
        providers: Sequence[Provider] | None = None,
        provider_options: Sequence[Mapping[Any, Any]] | None = None,
        **kwargs: Any,
    ) -> None:
        self._source = path_or_bytes if isinstance(path_or_bytes, bytes) else os.path.abspath(path_or_bytes)
        if isinstance(self._source, str) and not os.path.exists(self._source):
            raise NoSuchFile(f"there is no model at {self._source}")
        self._options = sess_options or SessionOptions()
        if self._options.optimized_model_filepath:
            warnings.warn("optimized_model_filepath is not written; compiled models are cached instead", stacklevel=2)
        if self._options.enable_profiling:
            warnings.warn("no profile is written; `tilery bench --profile` times each kernel", stacklevel=2)
        self._open(providers, provider_options)

    def _open(self, providers: Sequence[Provider] | None, options: Sequence[Mapping[Any, Any]] | None) -> None:
        chosen, device = _providers.choose(providers, options)
        threads = min(self._options.intra_op_num_threads, 255) or None
        try:
            facts = _native.onnx_metadata(self._source)
            dim_names = facts.pop("dim_names")
            # An override of a dimension that the model lacks is no error.
            dims = {name: size for name, size in self._options._dims.items() if name in dim_names}
            model = compile(self._source, dims=dims, device=device, threads=threads)
            if threads:
                model = Model(model._module, model._contexts.again(side_by_side=True))
                model._contexts.start()
        except CompileError as error:
            raise InvalidGraph(*error.args) from None
        except LoadError as error:
            raise Fail(*error.args) from None
        self._metadata = ModelMetadata(**facts)
        self._providers, self._fetch = chosen, model.main.fetch
        self._inputs, self._outputs = _node_args(model.inputs), _node_args(model.outputs)

    def run(
        self,
        output_names: Sequence[str] | None,
        input_feed: Mapping[str, Any],
        run_options: RunOptions | None = None,
    ) -> list[Any]:
        """Returns the outputs with these names, or all."""
        if run_options is not None and run_options.terminate:
            raise Fail("the run did not start, since its options ask it to terminate")
        try:
            return self._fetch(input_feed, output_names)
        except InputError as error:
            raise InvalidArgument(*error.args) from None
        except RunError as error:
            raise RuntimeException(*error.args) from None

    def run_async(
        self,
        output_names: Sequence[str] | None,
        input_feed: Mapping[str, Any],
        callback: Callable[[list[Any], Any, str], object],
        user_data: Any,
        run_options: RunOptions | None = None,
    ) -> None:
        """Runs on a new thread, which gives the callback the results, `user_data`, and any error's message."""
        feed = dict(input_feed)

        def work() -> None:
            try:
                results, message = self.run(output_names, feed, run_options), ""
            except Exception as error:
                results, message = [], str(error)
            callback(results, user_data, message)

        threading.Thread(target=work).start()

    def run_with_ort_values(
        self,
        output_names: Sequence[str] | None,
        input_dict_ort_values: Mapping[str, OrtValue],
        run_options: RunOptions | None = None,
    ) -> list[OrtValue]:
        feed = {name: value.numpy() for name, value in input_dict_ort_values.items()}
        return [OrtValue(array) for array in self.run(output_names, feed, run_options)]

    def io_binding(self) -> IOBinding:
        return IOBinding(self)

    def run_with_iobinding(self, iobinding: IOBinding, run_options: RunOptions | None = None) -> None:
        if not iobinding._outputs:
            raise InvalidArgument("no output is bound; call bind_output first")
        iobinding._fill(self.run(list(iobinding._outputs), iobinding._inputs, run_options))

    def get_inputs(self) -> list[NodeArg]:
        return list(self._inputs)

    def get_outputs(self) -> list[NodeArg]:
        return list(self._outputs)

    def get_overridable_initializers(self) -> list[NodeArg]:
        """None, since weights are compiled in."""
        return []

    def get_modelmeta(self) -> ModelMetadata:
        return self._metadata

    def get_session_options(self) -> SessionOptions:
        return self._options

    def get_providers(self) -> list[str]:
        return list(self._providers)

    def get_provider_options(self) -> dict[str, dict[str, str]]:
        return self._providers

    def set_providers(
        self, providers: Sequence[Provider] | None = None, provider_options: Sequence[Mapping[Any, Any]] | None = None
    ) -> None:
        self._open(providers, provider_options)

    def disable_fallback(self) -> None:
        """Has no effect: a run that fails is never tried on another provider."""

    def enable_fallback(self) -> None:
        """Has no effect: a run that fails is never tried on another provider."""

    def end_profiling(self) -> str:
        """The name of the profile, which is empty since none is written."""
        return ""
