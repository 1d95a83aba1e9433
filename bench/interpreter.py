"""Races the two interpreters on the same bytecode: IREE's translation of interpreter.mlir."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from .engines import Ready, Settings, iree_tool
from .figures import race
from .process import Command, Failed, call
from .results import Record

# The argument of each function, and its result.
PROGRAMS = {
    "scalar_loop": (5_000_000, 1140870208),
    "recursive_calls": (29, 514229),
    "buffer_access": (3_000_000, 2005270800),
    "list_access": (3_000_000, 2005270800),
}


def prepare(engine: str, module: Path, program: str, settings: Settings) -> Ready:
    argument, expected = PROGRAMS[program]
    flags = [f"--function={program}", f"--input={argument}"]
    run: Command
    bench: Command
    if engine == "tilery":
        run = [settings.tilery, "run", module, *flags]
        bench = [settings.tilery, "bench", module, *flags, "--threads=1", f"--seconds={settings.seconds}", "--json"]
    else:
        flags.append(f"--module={module}")
        timing = ["--time_unit=ms", "--benchmark_format=json", f"--benchmark_min_time={settings.seconds}s"]
        run, bench = [iree_tool("run-module"), *flags], [iree_tool("benchmark-module"), *flags, *timing]
    if f"i32={expected}" not in call(run).split():
        raise Failed(f"the result is not {expected}")

    def mean_ms() -> float:
        report = json.loads(call(bench))
        return float(report["mean_ms"] if engine == "tilery" else report["benchmarks"][0]["real_time"])

    return Ready(mean_ms)


def compare(program: str, settings: Settings) -> Record:
    with TemporaryDirectory() as scratch:
        module = Path(scratch) / "interpreter.vmfb"
        # IREE 3.14's earlier phases never finish on a recursive vm function.
        call([iree_tool("compile"), "--compile-from=vm", Path(__file__).with_suffix(".mlir"), "-o", module])
        return race(["tilery", "iree"], lambda engine: prepare(engine, module, program, settings), settings.rounds)
