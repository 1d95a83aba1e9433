"""A case is a folder: model.onnx, input_N.npy, output_N.npy, and tolerances in case.json if it needs its own."""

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
        self.model = folder / "model.onnx"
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
            if why := difference(got, np.load(path), self.settings.get("min_cosine")):
                raise Failed(f"output {index} is wrong: {why}")


def numbered(folder: Path, kind: str) -> list[Path]:
    return sorted(folder.glob(f"{kind}_*.npy"), key=lambda path: int(path.stem.split("_")[1]))


def difference(got: Array, want: Array, min_cosine: float | None) -> str | None:
    """None if each float is within 0.1%, plus 0.01% of the largest, or if the whole has the direction asked for."""
    if (got.shape, got.dtype) != (want.shape, want.dtype):
        return f"{got.shape} of {got.dtype}, not {want.shape} of {want.dtype}"
    if min_cosine:
        a, b = got.ravel().astype(float), want.ravel().astype(float)
        cosine, scale = a @ b / np.sqrt((a @ a) * (b @ b)), np.sqrt((a @ a) / (b @ b))
        return None if cosine >= min_cosine and abs(scale - 1) < 0.02 else f"cosine {cosine:.4f}, scale {scale:.3f}"
    same = np.isclose(got, want, rtol=1e-3, atol=1e-4 * float(np.abs(want).max(initial=1e-3)))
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
