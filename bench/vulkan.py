"""Checks and times four kernels from Tilery and from IREE on the first Vulkan device, and rewrites the table."""

import argparse
import json
import re
import statistics
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

from .engines import Ready, Settings, iree_tool
from .figures import race
from .process import ROOT, Command, Failed, call
from .results import Record, machine, write_whole
from .tables import table, time_cell

Array = NDArray[np.float64]
PROGRAMS = Path(__file__).with_suffix(".mlir")


@dataclass(frozen=True)
class Kernel:
    title: str
    shapes: list[tuple[int, ...]]
    reference: Callable[..., Array]


def convolution(image: Array, taps: Array) -> Array:
    windows = np.lib.stride_tricks.sliding_window_view(image, (3, 3), axis=(1, 2))
    return np.tensordot(windows, taps, axes=([4, 5, 3], [0, 1, 2]))


def softmax(x: Array) -> Array:
    powers = np.exp(x - x.max(axis=1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=1, keepdims=True))


def layer_norm(x: Array, scale: Array, bias: Array) -> Array:
    return np.asarray((x - x.mean(axis=1, keepdims=True)) / np.sqrt(x.var(axis=1, keepdims=True) + 1e-5) * scale + bias)


# By their functions in vulkan.mlir.
KERNELS = {
    "product": Kernel("Product, 512³", [(512, 512), (512, 512)], np.matmul),
    "convolution": Kernel("Convolution, 3 × 3 of 56 × 56 × 64", [(1, 58, 58, 64), (3, 3, 64, 64)], convolution),
    "softmax": Kernel("Softmax, 1024²", [(1024, 1024)], softmax),
    "layer_norm": Kernel("Layer norm, 1024²", [(1024, 1024), (1024,), (1024,)], layer_norm),
}


def prepare(module: Path, flags: list[str], check: list[str], settings: Settings) -> Ready:
    call([settings.tilery, "run", module, *flags, *check])
    timing: Command = [settings.tilery, "bench", module, *flags, f"--seconds={settings.seconds}", "--json"]
    return Ready(lambda: float(json.loads(call(timing))[settings.statistic]))


def compare(function: str, modules: dict[str, Path], folder: Path, settings: Settings) -> Record:
    """Tilery's runtime runs both modules, so only the kernels differ."""
    kernel, random = KERNELS[function], np.random.default_rng(0)
    inputs = [random.standard_normal(shape, np.float32) for shape in kernel.shapes]
    expected = kernel.reference(*(array.astype(np.float64) for array in inputs))
    np.save(folder / "expected.npy", expected.astype(np.float32))
    flags = [f"--function={function}", f"--device={settings.device}"]
    for number, array in enumerate(inputs):
        np.save(folder / f"{number}.npy", array)
        flags.append(f"--input=@{folder}/{number}.npy")
    check = [f"--expected_output=@{folder}/expected.npy", "--rtol=1e-4", f"--atol={1e-5 * np.abs(expected).max()}"]
    return race(list(modules), lambda engine: prepare(modules[engine], flags, check, settings), settings.rounds)


def measure(settings: Settings) -> dict[str, Record]:
    compilers: dict[str, Command] = {
        "tilery": [settings.tilery, "compile", "--target=vulkan"],
        "iree": [iree_tool("compile"), "--iree-hal-target-device=vulkan"],
    }
    with TemporaryDirectory() as scratch:
        modules = {engine: Path(scratch) / f"{engine}.vmfb" for engine in compilers}
        for engine, compiler in compilers.items():
            call([*compiler, PROGRAMS, "-o", modules[engine]])
        return {function: compare(function, modules, Path(scratch), settings) for function in KERNELS}


def setting(settings: Settings) -> str:
    device, host = re.search(r"vulkan://0 is (.*) \(vulkan\)", call([settings.tilery, "doctor"])), machine()
    if not device:
        raise Failed("Vulkan has no device")
    return f"On {device[1]}, with {host['cores']} cores ({host['cpu']}). Rounds: {settings.rounds}."


def main() -> int:
    parser = argparse.ArgumentParser("python -m bench.vulkan", description=__doc__)
    parser.add_argument("--tilery", type=Path, default=ROOT / "target/release/tilery", help="the program")
    parser.add_argument("--page", type=Path, default=ROOT / "docs/gpu.md")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--seconds", type=float, default=1.0, help="for which each module is timed in each round")
    arguments = parser.parse_args()
    page = arguments.page.read_text()
    settings = Settings(arguments.tilery.absolute(), 1, arguments.rounds, arguments.seconds, device="vulkan")
    try:
        where, races = setting(settings), measure(settings)
    except Failed as failure:
        print(failure, file=sys.stderr)
        return 1
    ratios = [record["iree"]["ratio"] for record in races.values() if "ratio" in record["iree"]]
    if not ratios or any("failed" in record["tilery"] for record in races.values()):
        return 1
    mean = statistics.geometric_mean(ratios)
    rows = [[KERNELS[name].title, time_cell(it, "tilery"), time_cell(it, "iree")] for name, it in races.items()]
    rows.append(["Geometric mean, where IREE's is right", "", f"**{mean:.2f}x**"])
    text = f"{table(['ms, in f32', 'Tilery', 'IREE'], rows)}\n\n{where}"
    print(text)
    marked = re.compile(r"(?<=<!-- vulkan -->\n).*?(?=<!-- end -->)", re.DOTALL)
    write_whole(arguments.page, marked.sub(lambda _: f"{text}\n", page))
    if mean < 1:
        print("Tilery's kernels are slower than IREE's", file=sys.stderr)
    return 0 if mean >= 1 else 1


if __name__ == "__main__":
    sys.exit(main())
