#!/usr/bin/env python3
"""Write each NAME.onnxtxt beside this script as the case NAME/, with results from ONNX Runtime.

usage: generate.py [NAME ...]      (needs numpy, onnx and onnxruntime)

The models are in ONNX's text form. Their inputs get seeded random values, and those whose names start with `w_` become
weights. Dynamic dimensions take the sizes in SIZES. Outputs need no types. A model that ONNX Runtime cannot run has the
line `# reference`, and gets its results from ONNX's own evaluator.
"""

import re
import shutil
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx.reference import ReferenceEvaluator

FOLDER = Path(__file__).parent
SIZES = {"b": 2, "n": 5, "m": 3, "t": 8, "h": 7, "w": 6, "d": 16, "one": 1, "none": 0}


def random_value(info: onnx.ValueInfoProto, rng: np.random.Generator) -> np.ndarray:
    tensor = info.type.tensor_type
    shape = [SIZES[dim.dim_param.split("_")[0]] if dim.dim_param else dim.dim_value for dim in tensor.shape.dim]
    dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
    if dtype.kind == "V":
        # A narrow type, such as int4, whose integers wrap.
        return np.asarray(rng.integers(-6, 7, shape)).astype(dtype)
    if dtype.kind == "f":
        return np.asarray(rng.standard_normal(shape), dtype)
    if dtype.kind == "b":
        return np.asarray(rng.random(shape) < 0.5)
    # Bytes are quantized values, and wider integers are indices.
    low, high = (np.iinfo(dtype).min, np.iinfo(dtype).max) if dtype.itemsize == 1 else (-3, 2)
    return np.asarray(rng.integers(low, high, shape, endpoint=True), dtype)


def write_case(source: Path) -> None:
    model = onnx.parser.parse_model(re.sub(r"(?m)^\s*#.*$", "", source.read_text()))
    rng = np.random.default_rng(0)
    inputs = {info.name: random_value(info, rng) for info in model.graph.input}
    for info in [info for info in model.graph.input if info.name.startswith("w_")]:
        model.graph.initializer.append(onnx.numpy_helper.from_array(inputs.pop(info.name), info.name))
        model.graph.input.remove(info)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    if "# reference" in source.read_text().splitlines():
        outputs = list(ReferenceEvaluator(model).run(None, inputs))
    else:
        outputs = onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, inputs)

    case = source.with_suffix("")
    shutil.rmtree(case, ignore_errors=True)
    case.mkdir()
    onnx.save(model, case / "model.onnx")
    for kind, arrays in (("input", inputs.values()), ("output", outputs)):
        for index, array in enumerate(arrays):
            np.save(case / f"{kind}_{index}.npy", array)


if __name__ == "__main__":
    for path in [FOLDER / f"{name}.onnxtxt" for name in sys.argv[1:]] or sorted(FOLDER.glob("*.onnxtxt")):
        write_case(path)
