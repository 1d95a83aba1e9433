"""Execution providers as Tilery's devices."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from .._native import has_gpu

Provider: TypeAlias = str | tuple[str, Mapping[Any, Any]]

CPU = "CPUExecutionProvider"
_DRIVERS = {"CUDAExecutionProvider": "cuda", "ROCMExecutionProvider": "hip", "MIGraphXExecutionProvider": "hip"}


def get_all_providers() -> list[str]:
    return [*_DRIVERS, CPU]


def get_available_providers() -> list[str]:
    return [*(provider for provider, driver in _DRIVERS.items() if has_gpu(driver)), CPU]


def get_device() -> str:
    return "GPU" if len(get_available_providers()) > 1 else "CPU"


def choose(
    providers: Sequence[Provider] | None, options: Sequence[Mapping[Any, Any]] | None
) -> tuple[dict[str, dict[str, str]], str | None]:
    """The providers in use with their options, and the GPU if the first that is available is one."""
    if isinstance(providers, str) or (options and len(options) != len(providers or ())):
        raise ValueError("providers must be a list, and provider_options one of the same length")
    for index, provider in enumerate(providers or ()):
        name, settings = (provider, options[index] if options else {}) if isinstance(provider, str) else provider
        if name == CPU:
            break
        if name in _DRIVERS and has_gpu(device := f"{_DRIVERS[name]}://{settings.get('device_id', 0)}"):
            return {name: {str(key): str(value) for key, value in settings.items()}, CPU: {}}, device
        warnings.warn(f"the provider {name} is not available, so it is passed over", stacklevel=4)
    return {CPU: {}}, None
