#!/usr/bin/env python3
"""Checks and times Tilery's kernels and a transformer block on an NVIDIA GPU, beside PyTorch.

This file stands alone: it needs only the program `tilery` and PyTorch. docs/nvidia.md has the method.
"""

import argparse
import ctypes
import functools
import hashlib
import json
import math
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

Tensor = Any
TORCH_TYPES = {"f16": "float16", "bf16": "bfloat16", "f32": "float32", "i8": "int8", "i32": "int32"}
# Two roundings to a 16-bit type. That of f32 allows for any order of a long sum, but not for TF32.
TOLERANCES = {"f16": 2**-10, "bf16": 2**-7, "f32": 1e-4, "i32": 0.0}
NORM_EPSILON = 1e-5
# A driver may record commands in its first calls and replay them later, so a later call is the one to check.
CHECKED_CALLS = 3
COMMAND_TIMEOUT_S = 120
# About 5 ms, in which Python enqueues a whole call.
HEAD_START_CYCLES = 10_000_000


class Failed(Exception):
    """Something could not be compiled or run."""


@functools.cache
def pytorch() -> Any:
    """Imports PyTorch, which compiling does not need, and makes it sum in full f32 as Tilery does."""
    # This file would hide the package `nvidia`, which holds PyTorch's CUDA libraries.
    sys.path[:] = [folder for folder in sys.path if Path(folder).resolve() != Path(__file__).resolve().parent]
    try:
        import torch
    except ImportError as error:
        raise Failed(f"PyTorch cannot be imported ({error}); install it with `pip install torch`") from None
    matmul, cudnn = torch.backends.cuda.matmul, torch.backends.cudnn
    if hasattr(cudnn, "conv"):
        matmul.fp32_precision = cudnn.conv.fp32_precision = "ieee"
    else:
        matmul.allow_tf32 = cudnn.allow_tf32 = False
    matmul.allow_fp16_reduced_precision_reduction = matmul.allow_bf16_reduced_precision_reduction = False
    cudnn.benchmark = True
    torch.set_grad_enabled(False)
    return torch


# Writing StableHLO


@dataclass(frozen=True)
class Value:
    name: str
    shape: tuple[int, ...]
    element: str

    @property
    def dimensions(self) -> str:
        return "x".join([*map(str, self.shape), self.element])

    @property
    def type(self) -> str:
        return f"tensor<{self.dimensions}>"


class Program:
    """One function. Inputs are copied to the device in each call, and weights stay there."""

    def __init__(self) -> None:
        self.inputs: list[Value] = []
        self.weights: list[Value] = []
        self.deviations: dict[Value, float] = {}
        self.lines: list[str] = []
        self.flops = 0

    def input(self, shape: Sequence[int], element: str, deviation: float = 1) -> Value:
        value = Value(f"%input{len(self.inputs)}", tuple(shape), element)
        self.inputs.append(value)
        self.deviations[value] = deviation
        return value

    def weight(self, shape: Sequence[int], element: str, deviation: float = 1) -> Value:
        value = Value(f"%weight{len(self.weights)}", tuple(shape), element)
        self.weights.append(value)
        self.deviations[value] = deviation
        self.lines.append(f"{value.name} = util.global.load @{value.name[1:]} : {value.type}")
        return value

    def text(self, result: Value) -> str:
        weights = [
            f'util.global private @{value.name[1:]} = #flow.parameter.named<"{value.name[1:]}"> : {value.type}'
            for value in self.weights
        ]
        inputs = ", ".join(f"{value.name}: {value.type}" for value in self.inputs)
        body = [f"  {line}" for line in [*self.lines, f"return {result.name} : {result.type}"]]
        return "\n".join([*weights, f"func.func @main({inputs}) -> {result.type} {{", *body, "}\n"])

    def op(self, syntax: str, operands: Sequence[Value], shape: Iterable[int], element: str = "") -> Value:
        """`syntax` has a `{}` for each operand."""
        result = Value(f"%{len(self.lines)}", tuple(shape), element or operands[0].element)
        types = f"({', '.join(value.type for value in operands)}) -> {result.type}"
        self.lines.append(f"{result.name} = stablehlo.{syntax.format(*(value.name for value in operands))} : {types}")
        return result

    def constant(self, literal: str, element: str) -> Value:
        result = Value(f"%{len(self.lines)}", (), element)
        self.lines.append(f"{result.name} = stablehlo.constant dense<{literal}> : {result.type}")
        return result

    def broadcast(self, x: Value, shape: Sequence[int], axes: Iterable[int]) -> Value:
        return self.op(f"broadcast_in_dim {{}}, dims = {list(axes)}", [x], shape)

    def map(self, name: str, x: Value, *others: Value | float) -> Value:
        """An elementwise op. Numbers, and vectors as long as a row, are repeated to the shape of `x`."""
        operands, rank = [x], len(x.shape)
        for other in others:
            value = other if isinstance(other, Value) else self.constant(f"{other:.9e}", x.element)
            axes = range(rank - len(value.shape), rank)
            operands.append(value if value.shape == x.shape else self.broadcast(value, x.shape, axes))
        return self.op(f"{name} {', '.join(['{}'] * len(operands))}", operands, x.shape)

    def convert(self, x: Value, element: str) -> Value:
        return x if x.element == element else self.op("convert {}", [x], x.shape, element)

    def reshape(self, x: Value, *shape: int) -> Value:
        return self.op("reshape {}", [x], shape)

    def transpose(self, x: Value, *axes: int) -> Value:
        return self.op(f"transpose {{}}, dims = {list(axes)}", [x], (x.shape[axis] for axis in axes))

    def over_rows(self, name: str, x: Value) -> Value:
        """Each row's `add` or `maximum` in f32, repeated along the row."""
        last = len(x.shape) - 1
        start = self.constant({"add": "0.0", "maximum": "0xFF800000"}[name], "f32")
        syntax = f"reduce({{}} init: {{}}) applies stablehlo.{name} across dimensions = [{last}]"
        return self.broadcast(self.op(syntax, [x, start], x.shape[:-1]), x.shape, range(last))

    def product(self, a: Value, b: Value, is_transposed: bool) -> Value:
        """The sums, in 32 bits. All but the last two axes of `b` are a batch."""
        batch = list(range(len(b.shape) - 2))
        summed, kept = (len(batch) + 1, len(batch)) if is_transposed else (len(batch), len(batch) + 1)
        batching = f"batching_dims = {batch} x {batch}, " if batch else ""
        syntax = f"dot_general {{}}, {{}}, {batching}contracting_dims = [{len(a.shape) - 1}] x [{summed}]"
        self.flops += 2 * math.prod(a.shape) * b.shape[kept]
        return self.op(syntax, [a, b], (*a.shape[:-1], b.shape[kept]), "i32" if a.element == "i8" else "f32")

    def softmax(self, x: Value) -> Value:
        powers = self.map("exponential", self.map("subtract", x, self.over_rows("maximum", x)))
        return self.map("divide", powers, self.over_rows("add", powers))

    def layer_norm(self, x: Value) -> Value:
        def mean(terms: Value) -> Value:
            return self.map("divide", self.over_rows("add", terms), x.shape[-1])

        scale, bias = (self.convert(self.weight(x.shape[-1:], x.element), "f32") for _ in range(2))
        wide = self.convert(x, "f32")
        centred = self.map("subtract", wide, mean(wide))
        variance = mean(self.map("multiply", centred, centred))
        normal = self.map("multiply", centred, self.map("rsqrt", self.map("add", variance, NORM_EPSILON)))
        return self.convert(self.map("add", self.map("multiply", normal, scale), bias), x.element)

    def attention(self, queries: Value, keys: Value, values: Value) -> Value:
        scores = self.map("multiply", self.product(queries, keys, True), queries.shape[-1] ** -0.5)
        shares = self.convert(self.softmax(scores), values.element)
        return self.convert(self.product(shares, values, False), values.element)

    def linear(self, x: Value, width: int) -> Value:
        """The result is in f32."""
        matrix = self.weight([width, x.shape[-1]], x.element, x.shape[-1] ** -0.5)
        bias = self.convert(self.weight([width], x.element, 0.1), "f32")
        return self.map("add", self.product(x, matrix, True), bias)

    def gelu(self, x: Value) -> Value:
        cube = self.map("multiply", self.map("multiply", x, x), x)
        inner = self.map("multiply", self.map("add", x, self.map("multiply", cube, 0.044715)), math.sqrt(2 / math.pi))
        return self.map("multiply", self.map("multiply", x, 0.5), self.map("add", self.map("tanh", inner), 1))


# The cases


@dataclass
class Case:
    name: str
    sizes: str
    program: Program
    result: Value
    # Takes the inputs and then the weights, in the case's types or all in f64.
    in_pytorch: Callable[..., Tensor]
    # For a case that rounds to 16 bits on the way to its result.
    slack: float = 1

    @property
    def source(self) -> str:
        return self.program.text(self.result)

    @property
    def tolerance(self) -> float:
        return TOLERANCES[self.result.element] * (1 if self.result.element == "f32" else self.slack)


def matmul(element: str, size: int, is_transposed: bool = False) -> Case:
    def in_pytorch(a: Tensor, b: Tensor) -> Tensor:
        b = b.T if is_transposed else b
        return a @ b if a.is_floating_point() else pytorch()._int_mm(a, b)

    program = Program()
    sums = program.product(program.input([size, size], element), program.input([size, size], element), is_transposed)
    result = sums if element == "i8" else program.convert(sums, element)
    return Case(f"matmul-{element}{'-transposed' * is_transposed}", f"{size}^3", program, result, in_pytorch)


def convolution(element: str, batch: int, side: int, channels: int) -> Case:
    """3x3 with the channels last, which is also the order that cuDNN prefers."""

    def in_pytorch(images: Tensor, filters: Tensor) -> Tensor:
        sums = pytorch().nn.functional.conv2d(images.permute(0, 3, 1, 2), filters.permute(0, 3, 1, 2), padding=1)
        return sums.permute(0, 2, 3, 1)

    program = Program()
    images = program.input([batch, side, side, channels], element)
    filters = program.weight([channels, 3, 3, channels], element, (9 * channels) ** -0.5)
    syntax = (
        "convolution({}, {}) dim_numbers = [b, 0, 1, f]x[o, 0, 1, i]->[b, 0, 1, f], "
        "window = {{pad = [[1, 1], [1, 1]]}} {{batch_group_count = 1 : i64, feature_group_count = 1 : i64}}"
    )
    result = program.convert(program.op(syntax, [images, filters], images.shape, "f32"), element)
    program.flops = 2 * math.prod(images.shape) * 9 * channels
    return Case(f"convolution-{element}", f"{batch}x{side}x{side}x{channels}", program, result, in_pytorch)


def softmax(size: int) -> Case:
    program = Program()
    result = program.softmax(program.input([size, size], "f32", 2))
    return Case("softmax-f32", f"{size}x{size}", program, result, lambda x: x.softmax(-1))


def layer_norm_in_pytorch(x: Tensor, scale: Tensor, bias: Tensor) -> Tensor:
    return pytorch().nn.functional.layer_norm(x, x.shape[-1:], scale, bias, NORM_EPSILON)


def layer_norm(element: str, size: int) -> Case:
    program = Program()
    result = program.layer_norm(program.input([size, size], element))
    return Case(f"layer-norm-{element}", f"{size}x{size}", program, result, layer_norm_in_pytorch)


def attention_in_pytorch(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return pytorch().nn.functional.scaled_dot_product_attention(queries, keys, values)


def attention(*shape: int) -> Case:
    """The axes are the batch, the heads, the tokens and a head's width."""
    program = Program()
    result = program.attention(*(program.input(shape, "f16") for _ in range(3)))
    return Case("attention-f16", "x".join(map(str, shape)), program, result, attention_in_pytorch, slack=8)


def transformer_block(element: str, batch: int, tokens: int, width: int, heads: int) -> Case:
    """Attention and a GELU network of four times the width, each after a layer norm and added to its input."""

    def in_pytorch(x: Tensor, *weights: Tensor) -> Tensor:
        functional = pytorch().nn.functional
        first_norm, *projections, merge, second_norm, up, down = zip(weights[::2], weights[1::2], strict=True)
        normal = layer_norm_in_pytorch(x, *first_norm)
        parts = (functional.linear(normal, *pair).view(batch, tokens, heads, -1) for pair in projections)
        mixed = attention_in_pytorch(*(part.transpose(1, 2) for part in parts))
        x = x + functional.linear(mixed.transpose(1, 2).reshape(x.shape), *merge)
        hidden = functional.gelu(functional.linear(layer_norm_in_pytorch(x, *second_norm), *up), approximate="tanh")
        return x + functional.linear(hidden, *down)

    program = Program()

    def project(x: Value) -> Value:
        return program.convert(program.linear(x, width), element)

    x = program.input([batch, tokens, width], element)
    normal = program.layer_norm(x)
    parts = [program.reshape(project(normal), batch, tokens, heads, width // heads) for _ in range(3)]
    mixed = program.attention(*(program.transpose(part, 0, 2, 1, 3) for part in parts))
    x = program.map("add", x, project(program.reshape(program.transpose(mixed, 0, 2, 1, 3), *x.shape)))
    hidden = program.convert(program.gelu(program.linear(program.layer_norm(x), 4 * width)), element)
    result = program.map("add", x, project(hidden))
    return Case(f"transformer-{element}", f"{batch}x{tokens}x{width}", program, result, in_pytorch, slack=8)


def all_cases(is_small: bool) -> list[Case]:
    size = 128 if is_small else 4096
    images = (1, 12, 16) if is_small else (32, 56, 64)
    block = (2, 16, 64, 2) if is_small else (4, 512, 1024, 16)
    return [
        matmul("f16", size),
        matmul("f16", size, is_transposed=True),
        matmul("bf16", size),
        # cuBLAS has its fast kernels for bytes in this layout.
        matmul("i8", size, is_transposed=True),
        matmul("f32", size),
        convolution("f16", *images),
        convolution("f32", *images),
        softmax(size),
        layer_norm("f16", size),
        layer_norm("f32", size),
        attention(*((1, 2, 64, 32) if is_small else (2, 16, 1024, 64))),
        transformer_block("f16", *block),
        transformer_block("f32", *block),
    ]


def probe() -> Case:
    """The least that shows whether a device works, and what it is."""
    program = Program()
    result = program.map("negate", program.input([4], "f32"))
    return Case("probe", "4", program, result, lambda x: -x)


# Tilery's side


@dataclass
class Times:
    kernels_ms: float
    call_ms: float


def median_times(rounds: Sequence[Times]) -> Times:
    return Times(statistics.median(t.kernels_ms for t in rounds), statistics.median(t.call_ms for t in rounds))


def target_of(device: str, cuda_target: str) -> str:
    kind = device.partition("://")[0].removesuffix("-sim")
    targets = {"cuda": cuda_target, "vulkan": "vulkan", "hip": "gfx942", "local-task": "host"}
    if kind not in targets:
        raise Failed(f"{device} is not a device for this script; choose cuda, cuda-sim, vulkan, hip-sim or local-task")
    return targets[kind]


def module_name(case: Case, target: str) -> str:
    """It changes with the program, so that no module from other sizes or another script is taken for this one."""
    return f"{case.name}.{target}.{hashlib.sha256(case.source.encode()).hexdigest()[:8]}.vmfb"


@dataclass
class Tilery:
    program: str
    cuda_target: str
    modules: Path
    is_precompiled: bool
    deadline: float

    def call(self, *arguments: str | Path, stdin: str = "") -> str:
        timeout = min(COMMAND_TIMEOUT_S, self.deadline - time.monotonic())
        if timeout <= 0:
            raise Failed("--time-limit has passed")
        command = [self.program, *arguments]
        try:
            done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", timeout=timeout)
        except subprocess.TimeoutExpired:
            limit = f"{timeout} s" if timeout == COMMAND_TIMEOUT_S else "--time-limit"
            raise Failed(f"`tilery {arguments[0]}` gave no answer within {limit}") from None
        except OSError as error:
            raise Failed(f"{self.program} cannot be started: {error}") from None
        if done.returncode:
            raise Failed(done.stderr.strip() or f"`tilery {arguments[0]}` ended with status {done.returncode}")
        return done.stdout

    def module(self, case: Case, device: str) -> Path:
        target = target_of(device, self.cuda_target)
        path = self.modules / module_name(case, target)
        if not self.is_precompiled:
            self.call("compile", "-", f"--target={target}", "-o", path, stdin=case.source)
        elif not path.exists():
            raise Failed(f"{path} is missing; give --save-modules the same --device, --cuda-target and --small")
        return path

    def describe(self, device: str) -> dict[str, Any]:
        flags = [f"--device={device}", "--input=4xf32", "--seconds=0.001", "--json"]
        report = json.loads(self.call("bench", self.module(probe(), device), *flags))
        found = report.get("gpu", {"name": "the CPU", "simulated": False})
        return {**found, "target": target_of(device, self.cuda_target)}

    def time(self, flags: Sequence[str], seconds: float) -> Times:
        report = json.loads(self.call("bench", *flags, f"--seconds={seconds}", "--profile", "--json"))
        return Times(sum(dispatch["median_ms"] for dispatch in report["dispatches"]), report["median_ms"])


def safetensors(weights: Sequence[Value], contents: Sequence[bytes]) -> bytes:
    entries, start = {}, 0
    for value, content in zip(weights, contents, strict=True):
        offsets = [start, start + len(content)]
        entries[value.name[1:]] = {"dtype": value.element.upper(), "shape": value.shape, "data_offsets": offsets}
        start += len(content)
    header = json.dumps(entries).encode()
    header += b" " * (-(len(header) + 8) % 64)
    return b"".join([len(header).to_bytes(8, "little"), header, *contents])


# PyTorch's side


def torch_type(value: Value) -> Any:
    return getattr(pytorch(), TORCH_TYPES[value.element])


def random_tensor(value: Value, deviation: float) -> Tensor:
    if value.element == "i8":
        return pytorch().randint(-128, 128, value.shape, dtype=torch_type(value))
    return (pytorch().randn(value.shape) * deviation).to(torch_type(value))


def bytes_of(tensor: Tensor) -> bytes:
    return ctypes.string_at(tensor.data_ptr(), tensor.numel() * tensor.element_size())


def median_ms(once: Callable[[], float], seconds: float) -> float:
    """Warms up for a quarter of the time first."""
    for duration in (seconds / 4, seconds):
        end = time.perf_counter() + duration
        times = [once()]
        while time.perf_counter() < end:
            times.append(once())
    return statistics.median(times)


def host_ms(work: Callable[[], Tensor]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1e3


def gpu_ms(work: Callable[[], Tensor]) -> float:
    cuda = pytorch().cuda
    start, end = cuda.Event(enable_timing=True), cuda.Event(enable_timing=True)
    # The GPU spins while Python enqueues the work, so that none of Python's time falls between the events.
    cuda._sleep(HEAD_START_CYCLES)
    start.record()
    work()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end))


class Trial:
    """A case with its random data, and with the result that PyTorch computes from them in f64."""

    def __init__(self, case: Case, place: str) -> None:
        program = case.program
        self.case, self.place = case, place
        pytorch().manual_seed(0)
        self.inputs = [random_tensor(value, program.deviations[value]) for value in program.inputs]
        self.weights = [random_tensor(value, program.deviations[value]) for value in program.weights]
        self.resident = [tensor.to(place) for tensor in self.inputs + self.weights]
        self.exact = case.in_pytorch(*(tensor.double() for tensor in self.resident))

    def write_data(self, folder: Path) -> list[str]:
        """Returns the flags that give the data to Tilery."""
        flags = []
        for value, tensor in zip(self.case.program.inputs, self.inputs, strict=True):
            path = folder / f"{value.name[1:]}.bin"
            path.write_bytes(bytes_of(tensor))
            flags.append(f"--input={value.dimensions}=@{path}")
        if self.weights:
            path = folder / "weights.safetensors"
            path.write_bytes(safetensors(self.case.program.weights, [bytes_of(tensor) for tensor in self.weights]))
            flags.append(f"--parameters={path}")
        return flags

    def error(self, result: Tensor) -> float:
        """The worst element's, relative to its magnitude plus the root mean square of all. NaN counts as infinite."""
        scale = self.exact.abs() + self.exact.square().mean().sqrt()
        worst = float(((result.to(self.place).double() - self.exact).abs() / scale).max())
        return math.inf if math.isnan(worst) else worst

    def error_of_file(self, path: Path) -> float:
        result = pytorch().frombuffer(bytearray(path.read_bytes()), dtype=torch_type(self.case.result))
        return self.error(result.reshape(self.case.result.shape)) if len(result) == self.exact.numel() else math.inf

    def kernels(self) -> Tensor:
        return self.case.in_pytorch(*self.resident)

    def whole_call(self) -> Tensor:
        inputs = [tensor.to(self.place) for tensor in self.inputs]
        return self.case.in_pytorch(*inputs, *self.resident[len(inputs) :]).cpu()

    def time(self, seconds: float) -> Times:
        clock = gpu_ms if self.place == "cuda" else host_ms
        call_ms = median_ms(lambda: host_ms(self.whole_call), seconds)
        return Times(median_ms(lambda: clock(self.kernels), seconds / 2), call_ms)


# Both in turn


@dataclass
class Outcome:
    """Of one case on one of Tilery's devices, or in PyTorch."""

    error: float | None = None
    rounds: list[Times] = field(default_factory=list)
    failure: str | None = None

    def attempt(self, step: Callable[["Outcome"], None]) -> None:
        """A failure ends this outcome's steps and no other's. PyTorch's are RuntimeErrors."""
        if self.failure is None:
            try:
                step(self)
            except (Failed, RuntimeError) as failure:
                self.failure = str(failure)

    def judge(self, error: float, tolerance: float) -> None:
        self.error = error if math.isfinite(error) else None
        if not error <= tolerance:
            raise Failed(f"WRONG: the error is {error:.2g}, and the tolerance {tolerance:.2g}")


def race(tilery: Tilery, trial: Trial, devices: Sequence[str], rounds: int, seconds: float) -> dict[str, Outcome]:
    """What is wrong is not timed."""
    outcomes = {name: Outcome() for name in ["pytorch", *devices]}
    flags: dict[str, list[str]] = {}

    def check(name: str, outcome: Outcome) -> None:
        if name == "pytorch":
            error = trial.error(trial.kernels())
            outcome.error = error if math.isfinite(error) else None
            return
        flags[name] = [str(tilery.module(trial.case, name)), f"--device={name}", *data]
        result.unlink(missing_ok=True)
        tilery.call("run", *flags[name], f"--repeat={CHECKED_CALLS}", f"--output=@{result}")
        outcome.judge(trial.error_of_file(result), trial.case.tolerance)

    def time_round(name: str, outcome: Outcome) -> None:
        outcome.rounds.append(trial.time(seconds) if name == "pytorch" else tilery.time(flags[name], seconds))

    with TemporaryDirectory() as scratch:
        data, result = trial.write_data(Path(scratch)), Path(scratch) / "result.bin"
        for step in [check, *[time_round] * rounds]:
            for name, outcome in outcomes.items():
                outcome.attempt(functools.partial(step, name))
    return outcomes


def is_same_hardware(device: dict[str, Any], gpu_of_pytorch: str | None) -> bool:
    """Only then does a ratio of times say anything."""
    if device["simulated"]:
        return False
    if gpu_of_pytorch is None:
        return device["name"] == "the CPU" or is_software(device)
    return bool(device["name"].removeprefix("NVIDIA ") == gpu_of_pytorch.removeprefix("NVIDIA "))


def is_software(device: dict[str, Any]) -> bool:
    return bool(device["simulated"] or re.search("llvmpipe|SwiftShader", device["name"]))


ROW = "{:<22} {:<13} {:<10} {:>8} {:>11} {:>6} {:>8} {:>10} {:>6}"
HEADING = ROW.format("Case", "Sizes", "Run by", "Error", "Kernels, ms", "Speed", "TFLOP/s", "Call, ms", "Speed")


def row(case: Case, name: str, outcome: Outcome, peer: Outcome | None) -> str:
    """A speed is the median over the rounds of the peer's time divided by this one's."""
    if outcome.failure is not None:
        return f"{case.name:<22} {case.sizes:<13} {name:<10} {outcome.failure}"

    def speed(part: Callable[[Times], float]) -> str:
        pairs = zip(outcome.rounds, peer.rounds if peer else [], strict=False)
        ratios = [part(theirs) / part(ours) for ours, theirs in pairs if part(ours) > 0]
        return f"{statistics.median(ratios):.2f}x" if ratios else "-"

    cells = ["-"] * 5
    if outcome.rounds:
        times, flops = median_times(outcome.rounds), case.program.flops
        rate = f"{flops / times.kernels_ms / 1e9:.3f}" if flops and times.kernels_ms > 0 else "-"
        kernels, call = f"{times.kernels_ms:.4f}", f"{times.call_ms:.3f}"
        cells = [kernels, speed(lambda t: t.kernels_ms), rate, call, speed(lambda t: t.call_ms)]
    return ROW.format(case.name, case.sizes, name, "-" if outcome.error is None else f"{outcome.error:.1e}", *cells)


def open_devices(tilery: Tilery, names: Sequence[str], gpu: str | None, is_small: bool) -> dict[str, dict[str, Any]]:
    """Says what each device is. One that cannot be used gets a `failure`."""
    devices: dict[str, dict[str, Any]] = {}
    for name in names:
        try:
            device = tilery.describe(name)
            if is_software(device) and not is_small:
                raise Failed(f"{device['name']} is not a GPU; install the GPU's driver, or give --small")
        except Failed as failure:
            devices[name] = {"failure": str(failure)}
            print(f"{name}: NOT RUN: {failure}")
            continue
        devices[name] = device
        place = f"{name}: code for {device['target']} on {device['name']}"
        if device["simulated"]:
            print(f"{place}. It is SIMULATED, so its times say nothing of a GPU.")
        elif not is_same_hardware(device, gpu):
            print(f"{place}. PyTorch runs elsewhere, so speeds are not compared.")
        else:
            print(f"{place}{', which runs on the CPU' * is_software(device)}")
    return devices


def compare(tilery: Tilery, cases: Sequence[Case], arguments: argparse.Namespace) -> bool:
    """Whether every case was right on every device. Results come out case by case, in case the run is cut short."""
    torch, version = pytorch(), tilery.call("--version").strip()
    gpu = torch.cuda.get_device_name() if torch.cuda.is_available() else None
    if gpu is None and not arguments.small and arguments.device != ["local-task"]:
        raise Failed(f"PyTorch {torch.__version__} finds no GPU; --small runs without one")
    print(f"{version}\npytorch: {torch.__version__} on {gpu or 'the CPU'}, without TF32")
    devices = open_devices(tilery, arguments.device, gpu, arguments.small)
    usable = [name for name, device in devices.items() if "failure" not in device]
    if not usable:
        raise Failed("no device can be used; `tilery doctor` lists those that are present")
    peer = {"version": str(torch.__version__), "gpu": gpu, "cuda": torch.version.cuda}
    report: dict[str, Any] = {"tilery": version, "pytorch": peer, "devices": devices, "cases": {}}
    print(f"\nErrors are from PyTorch's result in f64. A speed above 1x is faster than PyTorch.\n{HEADING}", flush=True)
    passed = 0
    for case in cases:
        try:
            if time.monotonic() > tilery.deadline:
                raise Failed("--time-limit has passed")
            outcomes = race(tilery, Trial(case, "cuda" if gpu else "cpu"), usable, arguments.rounds, arguments.seconds)
        except (Failed, RuntimeError) as failure:
            outcomes = {name: Outcome(failure=f"NOT RUN: {failure}") for name in usable}
        for name, outcome in outcomes.items():
            is_compared = name in devices and is_same_hardware(devices[name], gpu)
            print(row(case, name, outcome, outcomes.get("pytorch") if is_compared else None), flush=True)
        passed += sum(outcomes[name].failure is None for name in usable)
        facts = {"sizes": case.sizes, "flops": case.program.flops, "tolerance": case.tolerance}
        report["cases"][case.name] = facts | {"outcomes": {name: asdict(one) for name, one in outcomes.items()}}
        if arguments.json:
            partial = arguments.json.with_name(f"{arguments.json.name}.part")
            partial.write_text(json.dumps(report, indent=1) + "\n")
            partial.replace(arguments.json)
    print(f"\n{passed} of {len(cases) * len(devices)} passed")
    return passed == len(cases) * len(devices)


def save_modules(tilery: Tilery, cases: Sequence[Case], devices: Sequence[str]) -> bool:
    tilery.modules.mkdir(parents=True, exist_ok=True)
    is_complete = True
    for case in [probe(), *cases]:
        for device in devices:
            try:
                print(tilery.module(case, device), flush=True)
            except Failed as failure:
                print(f"{case.name} for {device}: {failure}", file=sys.stderr)
                is_complete = False
    return is_complete


def parse_arguments(words: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--tilery", default="tilery", metavar="FILE", help="the program [default: tilery, on the path]")
    add("--device", action="append", help="one of Tilery's devices; may be repeated [default: cuda and vulkan]")
    add("--cuda-target", default="sm_80", metavar="CHIP", help="what to compile for CUDA [default: sm_80]")
    add("--small", action="store_true", help="use sizes that suit a simulator, and need no GPU")
    add("--only", default="", metavar="TEXT", help="take the cases with this in their names")
    add("--rounds", type=int, default=3, metavar="N", help="turns at timing; 0 only checks [default: 3]")
    add("--seconds", type=float, default=0.3, metavar="S", help="how long a turn times calls [default: 0.3]")
    add("--time-limit", type=float, default=540, metavar="S", help="give up on what is left after this [default: 540]")
    add("--json", type=Path, metavar="FILE", help="also write the results to this file")
    modules = parser.add_mutually_exclusive_group().add_argument
    modules("--save-modules", type=Path, metavar="FOLDER", help="only compile, which needs no GPU and no PyTorch")
    modules("--load-modules", type=Path, metavar="FOLDER", help="run the modules saved there, which needs no LLVM")
    arguments = parser.parse_args(words)
    arguments.device = list(dict.fromkeys(arguments.device or ["cuda", "vulkan"]))
    if arguments.rounds < 0 or not 0 < arguments.seconds < math.inf:
        parser.error("--rounds must be 0 or more, and --seconds more than 0")
    return arguments


def main(words: Sequence[str] | None = None) -> int:
    arguments = parse_arguments(words)
    deadline = time.monotonic() + arguments.time_limit
    known = all_cases(arguments.small)
    cases = [case for case in known if arguments.only in case.name]
    try:
        if not cases:
            raise Failed(f"no case has {arguments.only} in its name: {', '.join(case.name for case in known)}")
        program = shutil.which(arguments.tilery)
        if program is None:
            raise Failed(f"there is no program {arguments.tilery}; name it with --tilery")
        with TemporaryDirectory() as scratch:
            modules = arguments.save_modules or arguments.load_modules or Path(scratch)
            tilery = Tilery(program, arguments.cuda_target, modules, arguments.load_modules is not None, deadline)
            if arguments.save_modules:
                return 0 if save_modules(tilery, cases, arguments.device) else 1
            return 0 if compare(tilery, cases, arguments) else 1
    except (Failed, OSError) as failure:
        print(f"error: {failure}", file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
