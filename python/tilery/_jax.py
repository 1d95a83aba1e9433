"""Calls a JAX export as `Exported.call` does: with trees of arrays."""

from collections.abc import Callable
from typing import Any

from ._errors import CompileError, InputError
from ._model import Adapter
from ._native import Function


def adapter(exported: Any) -> Adapter:
    in_tree, out_tree, kept = exported.in_tree, exported.out_tree, exported.module_kept_var_idx
    platforms = list(exported.platforms)
    if len(platforms) > 1 and "cpu" not in platforms:
        raise CompileError(f"the export is for {' and '.join(platforms)}; export it for one platform, or for cpu too")
    # An export for several platforms is told first which one it runs on.
    leading = [platforms.index("cpu")] if len(platforms) > 1 else []

    def adapt(function: Function) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            try:
                leaves = in_tree.flatten_up_to((args, kwargs))
            except (TypeError, ValueError) as error:
                raise InputError(f"the arguments must be as they were exported, {in_tree}: {error}") from None
            results = function(*leading, *(leaves[index] for index in kept))
            return out_tree.unflatten([results] if out_tree.num_leaves == 1 else results or [])

        return call

    return adapt
