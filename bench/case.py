"""A case is a folder: model.onnx or model.mlir, input_N.npy, output_N.npy, and any tolerances in case.json."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .process import Command, Failed, call

Array = NDArray[Any]


class Case:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.model = folder / ("model.mlir" if (folder / "model.mlir").exists() else "model.onnx")
        self.inputs, self.outputs = numbered(folder, "input"), numbered(folder, "output")
        self.input_flags = [f"--input=@{path}" for path in self.inputs]
        settings = folder / "case.json"
        self.settings: dict[str, float] = json.loads(settings.read_text()) if settings.exists() else {}

    def check_program(self, command: Command, scratch: Path) -> None:
        """Runs a program that takes `--input` and `--output`, and fails unless its results are right."""
        paths = [scratch / f"got_{index}.npy" for index in range(len(self.outputs))]
        for path in paths:
            path.unlink(missing_ok=True)
        call([*command, *self.input_flags, *(f"--output=@{path}" for path in paths)])
        self.check([np.load(path) for path in paths])

    def check(self, results: Sequence[Array]) -> None:
        for index, (got, path) in enumerate(zip(results, self.outputs, strict=True)):
            if why := difference(got, np.load(path), **self.settings):
                raise Failed(f"output {index} is wrong: {why}")


def numbered(folder: Path, kind: str) -> list[Path]:
    return sorted(folder.glob(f"{kind}_*.npy"), key=lambda path: int(path.stem.split("_")[1]))


def difference(
    got: Array, want: Array, min_cosine: float | None = None, rtol: float = 1e-3, atol: float | None = None
) -> str | None:
    """None if each float is within `rtol` and `atol`, by default 0.01% of the largest, and each integer is equal.

    With `min_cosine`, only the direction and the length of the whole count.
    """
    # MLIR's integers have no sign, so a result may come back with the other one.
    if {got.dtype.kind, want.dtype.kind} == {"i", "u"} and got.itemsize == want.itemsize:
        got = got.view(want.dtype)
    if (got.shape, got.dtype) != (want.shape, want.dtype):
        return f"{got.shape} of {got.dtype}, not {want.shape} of {want.dtype}"
    if min_cosine:
        a, b = got.ravel().astype(float), want.ravel().astype(float)
        cosine, scale = a @ b / np.sqrt((a @ a) * (b @ b)), np.sqrt((a @ a) / (b @ b))
        return None if cosine >= min_cosine and abs(scale - 1) < 0.02 else f"cosine {cosine:.4f}, scale {scale:.3f}"
    if want.dtype.kind in "fc":
        if atol is None:
            atol = 1e-4 * float(np.abs(want[np.isfinite(want)]).max(initial=1e-3))
        same = np.isclose(got, want, rtol=rtol * (10 if want.dtype == np.float16 else 1), atol=atol, equal_nan=True)
    else:
        same = np.asarray(got == want)
    return None if same.all() else f"{(~same).sum()} of {same.size} elements differ"


def is_written(folder: Path) -> bool:
    return (folder / "output_0.npy").exists()


def write_expected(folder: Path, inputs: list[Array]) -> None:
    """Saves the inputs, and the outputs that ONNX Runtime gives with its graph optimisation off."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(folder / "model.onnx", options)
    outputs = session.run(None, {port.name: array for port, array in zip(session.get_inputs(), inputs, strict=True)})
    for kind, arrays in (("input", inputs), ("output", outputs)):
        # The first output is written last, since it marks the case as finished.
        for index in reversed(range(len(arrays))):
            np.save(folder / f"{kind}_{index}.npy", arrays[index])
