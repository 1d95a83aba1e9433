"""Values and bindings, all of which lie in the host's memory."""

from __future__ import annotations

import ctypes
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .. import _arrays
from .._dlpack import to_dlpack
from .capi.onnxruntime_pybind11_state import Fail, InvalidArgument

# By the codes of `TensorProto.DataType`, from 1.
_ONNX_TYPES = (
    *("float32", "uint8", "int8", "uint16", "int16", "int32", "int64", "str", "bool", "float16", "float64", "uint32"),
    *("uint64", "complex64", "complex128", "bfloat16", "float8_e4m3fn", "float8_e4m3fnuz", "float8_e5m2"),
    *("float8_e5m2fnuz", "uint4", "int4", "float4_e2m1fn", "float8_e8m0fnu"),
)
_SPELLINGS = {"float32": "float", "float64": "double", "float4_e2m1fn": "float4e2m1", "float8_e8m0fnu": "float8e8m0"}


def type_text(dtype: np.dtype[Any]) -> str:
    return f"tensor({_SPELLINGS.get(dtype.name, dtype.name.replace('_', ''))})"


def _dtype(element_type: DTypeLike | int) -> np.dtype[Any]:
    if not isinstance(element_type, int):
        return np.dtype(element_type)
    if not 1 <= element_type <= len(_ONNX_TYPES):
        raise InvalidArgument(f"{element_type} is not one of ONNX's element types")
    return _arrays.named(_ONNX_TYPES[element_type - 1])


def _at_address(device_type: str, element_type: DTypeLike | int, shape: Sequence[int], address: int) -> NDArray[Any]:
    dtype = _dtype(element_type)
    if device_type != "cpu" or dtype.name in ("uint4", "int4", "float4_e2m1fn"):
        raise Fail(f"only whole bytes in the host's memory can be bound, and this is {dtype} on {device_type}")
    if not math.prod(shape):
        return np.empty(shape, dtype)
    if not address:
        raise InvalidArgument("the address of a buffer must not be 0")
    memory = (ctypes.c_char * (math.prod(shape) * dtype.itemsize)).from_address(address)
    return np.frombuffer(memoryview(memory), dtype).reshape(shape)


class OrtValue:
    """A tensor. One that is asked for on a GPU stays on the host, and is copied for each run."""

    def __init__(self, array: NDArray[Any]) -> None:
        self._array = array

    @classmethod
    def ortvalue_from_numpy(cls, numpy_obj: NDArray[Any], device_type: str = "cpu", device_id: int = 0) -> OrtValue:
        array = _arrays.dense(numpy_obj, "the value", None)
        return cls(array if device_type == "cpu" else array.copy())

    @classmethod
    def ortvalue_from_shape_and_type(
        cls, shape: Sequence[int], element_type: DTypeLike | int, device_type: str = "cpu", device_id: int = 0
    ) -> OrtValue:
        return cls(np.zeros(shape, _dtype(element_type)))

    @classmethod
    def from_dlpack(cls, data: object) -> OrtValue:
        return cls(_arrays.dense(data, "the value", None))

    def numpy(self) -> NDArray[Any]:
        return self._array

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self._array, dtype) if copy else np.asarray(self._array, dtype)

    def __dlpack__(self, **options: Any) -> Any:
        return to_dlpack(self._array).__dlpack__(**options)

    def __dlpack_device__(self) -> Any:
        return self._array.__dlpack_device__()

    def shape(self) -> list[int]:
        return list(self._array.shape)

    def data_type(self) -> str:
        return type_text(self._array.dtype)

    def element_type(self) -> int:
        return _ONNX_TYPES.index(self._array.dtype.name) + 1

    def data_ptr(self) -> int:
        return self._array.ctypes.data

    def tensor_size_in_bytes(self) -> int:
        return self._array.nbytes

    def device_name(self) -> str:
        return "cpu"

    def is_tensor(self) -> bool:
        return True

    def has_value(self) -> bool:
        return True

    def update_inplace(self, data: NDArray[Any] | OrtValue) -> None:
        new, own = np.asarray(data), self._array
        if (new.shape, new.dtype) != (own.shape, own.dtype):
            raise InvalidArgument(f"a value of {own.shape} {own.dtype} cannot take one of {new.shape} {new.dtype}")
        np.copyto(own, new)


class IOBinding:
    """Inputs and outputs by name, for `InferenceSession.run_with_iobinding`."""

    def __init__(self, session: object) -> None:
        self._inputs: dict[str, NDArray[Any]] = {}
        # None where the run allocates the result.
        self._outputs: dict[str, OrtValue | None] = {}
        self._results: list[OrtValue] = []

    def bind_cpu_input(self, name: str, arr_on_cpu: NDArray[Any]) -> None:
        self._inputs[name] = arr_on_cpu

    def bind_ortvalue_input(self, name: str, ortvalue: OrtValue) -> None:
        self._inputs[name] = ortvalue.numpy()

    def bind_input(
        self,
        name: str,
        device_type: str,
        device_id: int,
        element_type: DTypeLike | int,
        shape: Sequence[int],
        buffer_ptr: int,
    ) -> None:
        self._inputs[name] = _at_address(device_type, element_type, shape, buffer_ptr)

    def bind_output(
        self,
        name: str,
        device_type: str = "cpu",
        device_id: int = 0,
        element_type: DTypeLike | int | None = None,
        shape: Sequence[int] | None = None,
        buffer_ptr: int | None = None,
    ) -> None:
        if buffer_ptr is None:
            self._outputs[name] = None
        elif element_type is None or shape is None:
            raise ValueError("an output with a buffer needs its element_type and shape")
        else:
            self._outputs[name] = OrtValue(_at_address(device_type, element_type, shape, buffer_ptr))

    def bind_ortvalue_output(self, name: str, ortvalue: OrtValue) -> None:
        self._outputs[name] = ortvalue

    def _fill(self, arrays: Sequence[NDArray[Any]]) -> None:
        pairs = list(zip(self._outputs.values(), arrays, strict=True))
        for value, array in pairs:
            if value is not None:
                value.update_inplace(array)
        self._results = [value or OrtValue(array) for value, array in pairs]

    def get_outputs(self) -> list[OrtValue]:
        return list(self._results)

    def copy_outputs_to_cpu(self) -> list[NDArray[Any]]:
        return [value.numpy().copy() for value in self._results]

    def clear_binding_inputs(self) -> None:
        self._inputs.clear()

    def clear_binding_outputs(self) -> None:
        self._outputs.clear()
        self._results = []

    def synchronize_inputs(self) -> None:
        """Has no effect: the host's memory is always ready."""

    def synchronize_outputs(self) -> None:
        """Has no effect: a run returns when its results are ready."""
