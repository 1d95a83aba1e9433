"""Checks and times a library, and prints milliseconds. Usage: python -m bench.worker ENGINE CASE THREADS SECONDS"""

import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from .case import Array, Case


def load_onnxruntime(model: Path, inputs: list[Array], threads: int) -> Callable[[], Any]:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(model, options)
    feed = {port.name: array for port, array in zip(session.get_inputs(), inputs, strict=True)}
    return lambda: session.run(None, feed)


def load_openvino(model: Path, inputs: list[Array], threads: int) -> Callable[[], Any]:
    import openvino

    config = {"INFERENCE_NUM_THREADS": threads, "PERFORMANCE_HINT": "LATENCY", "INFERENCE_PRECISION_HINT": "f32"}
    request = openvino.Core().compile_model(model, "CPU", config).create_infer_request()
    return lambda: request.infer(inputs, share_inputs=True, share_outputs=True).to_tuple()


def median_ms(engine: str, case: Case, threads: int, seconds: float) -> float:
    load = {"onnxruntime": load_onnxruntime, "openvino": load_openvino}[engine]
    infer = load(case.model, [np.load(path) for path in case.inputs], threads)
    case.check(infer())
    infer()
    times: list[float] = []
    while sum(times) < seconds or len(times) < 3:
        start = time.perf_counter()
        infer()
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1e3


if __name__ == "__main__":
    print(median_ms(sys.argv[1], Case(Path(sys.argv[2])), int(sys.argv[3]), float(sys.argv[4])))
