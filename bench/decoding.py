"""Generates greedy tokens with ONNX Runtime, and prints JSON as examples/generate does, a line for each prompt.

Usage: python -m bench.decoding MODEL THREADS TOKENS PROMPT...      (a prompt is token ids, such as "1 2 3")
"""

import json
import sys
import time
from typing import Any

import numpy as np
import onnxruntime

from .results import Record


def generate(session: Any, prompt: list[int], count: int) -> Record:
    """The cache stays in ONNX Runtime's own values, so that nothing is copied between steps."""
    wrap = onnxruntime.OrtValue.ortvalue_from_numpy
    presents = [port.name for port in session.get_outputs()[1:]]
    pasts = [name.replace("present", "past_key_values") for name in presents]
    shapes = {port.name: port.shape for port in session.get_inputs()}
    cache = [wrap(np.zeros((1, shapes[name][1], 0, shapes[name][3]), np.float32)) for name in pasts]
    tokens: list[int] = []
    times = [time.perf_counter()]
    while len(tokens) < count:
        feed = {"input_ids": wrap(np.array([tokens[-1:] or prompt])), **dict(zip(pasts, cache, strict=True))}
        logits, *cache = session.run_with_ort_values(["logits", *presents], feed)
        tokens.append(int(logits.numpy()[0, -1].argmax()))
        times.append(time.perf_counter())
    seconds = {"prompt_seconds": times[1] - times[0], "step_seconds": times[-1] - times[1]}
    return {"prompt": prompt, "tokens": tokens, "steps": count - 1, **seconds}


def main(model: str, threads: str, count: str, *prompts: str) -> None:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = int(threads)
    session = onnxruntime.InferenceSession(model, options)
    for prompt in prompts:
        print(json.dumps(generate(session, [int(token) for token in prompt.split()], int(count))))


if __name__ == "__main__":
    main(*sys.argv[1:])
