"""Races one thread against two on the long reductions of reduction.mlir."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from .engines import Ready, Settings
from .figures import race
from .process import call
from .results import Record

ONES = "16777216xf32=1"
# The inputs of each function, and its result.
PROGRAMS = {
    "sum": ([ONES], "f32=16777216"),
    "sum_of_prime_size": (["16777213xf32=1"], "f32=16777213"),
    "sum_of_dynamic_size": ([ONES], "f32=16777216"),
    "sum_of_three_axes": (["256x256x256xf32=1"], "f32=16777216"),
    "maximum": ([ONES], "f32=1"),
    "argmax": ([ONES], "i32=0"),
    "mean": ([ONES], "f32=1"),
    "dot_product": ([ONES, ONES], "f32=16777216"),
}
# The race's ratios are to the engine called "tilery".
THREADS = {"tilery": 2, "one_thread": 1}


def prepare(threads: int, module: Path, program: str, settings: Settings) -> Ready:
    inputs, expected = PROGRAMS[program]
    flags = [f"--function={program}", f"--threads={threads}", *(f"--input={value}" for value in inputs)]
    call([settings.tilery, "run", module, *flags, f"--expected_output={expected}", "--rtol=0", "--atol=0"])
    flags += [f"--seconds={settings.seconds}", "--json"]
    return Ready(lambda: float(json.loads(call([settings.tilery, "bench", module, *flags]))["median_ms"]))


def compare(program: str, settings: Settings) -> Record:
    with TemporaryDirectory() as scratch:
        module = Path(scratch) / "reduction.vmfb"
        call([settings.tilery, "compile", Path(__file__).with_suffix(".mlir"), "-o", module])
        return race(list(THREADS), lambda engine: prepare(THREADS[engine], module, program, settings), settings.rounds)
