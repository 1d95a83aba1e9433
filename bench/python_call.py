"""Races a call from Python against ONNX Runtime's, on models that do almost no work.

Usage: python -m bench.python_call, with the wheel and onnxruntime installed. It fails if Tilery is slower.
"""

import statistics
import sys
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import onnx
import onnxruntime

import tilery
import tilery.onnxruntime

from .case import Array
from .figures import median_ratio

# Rounds are short, so that other work on the machine spoils few of them.
ROUNDS, CALLS = 301, 50


def squares(count: int, size: str) -> bytes:
    """A model that squares each of its inputs."""
    inputs, outputs = (", ".join(f"float[{size}] {name}{index}" for index in range(count)) for name in "xy")
    nodes = "\n".join(f"y{index} = Mul(x{index}, x{index})" for index in range(count))
    text = f'<ir_version: 9, opset_import: ["" : 18]> squares ({inputs}) => ({outputs}) {{ {nodes} }}'
    return bytes(onnx.parser.parse_model(text).SerializeToString())


def session_run(library: Any, model: bytes, feed: dict[str, Array]) -> Callable[[], Any]:
    options = library.SessionOptions()
    options.intra_op_num_threads = 1
    return partial(library.InferenceSession(model, options).run, None, feed)


def race(count: int, size: str) -> tuple[list[float], float]:
    """The microseconds of each way to call, and the least ratio of ONNX Runtime's to Tilery's."""
    model = squares(count, size)
    feed = {f"x{index}": np.arange(16, dtype=np.float32) + index for index in range(count)}
    calls: list[Callable[[], Any]] = [
        partial(tilery.compile(model, threads=1), *feed.values()),
        session_run(tilery.onnxruntime, model, feed),
        session_run(onnxruntime, model, feed),
    ]
    for call in calls:
        np.testing.assert_array_equal(np.ravel(call()), np.ravel([array * array for array in feed.values()]))
    rounds = [[timeit.timeit(call, number=CALLS) / CALLS * 1e6 for call in calls] for _ in range(ROUNDS)]
    *ours, theirs = times = [list(own) for own in zip(*rounds, strict=True)]
    return [statistics.median(own) for own in times], min(median_ratio(theirs, own) for own in ours)


def main() -> int:
    print("| Microseconds | `model(x)` | `session.run` | ONNX Runtime | Least ratio |\n| --- | --: | --: | --: | --: |")
    ratios = []
    for title, count, size in [("One input", 1, "16"), ("One of dynamic size", 1, "n"), ("Eight inputs", 8, "16")]:
        times, ratio = race(count, size)
        print(f"| {title} | {' | '.join(f'{time:.1f}' for time in times)} | {ratio:.2f}x |")
        ratios.append(ratio)
    return int(min(ratios) < 1)


if __name__ == "__main__":
    sys.exit(main())
