"""Takes the measurements. Each function gives one record of the results file."""

import statistics
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from .case import Case, write_expected
from .engines import Ready, Settings, prepare
from .process import Failed, measure
from .results import Record


def median_ratio(numerators: list[float], denominators: list[float]) -> float:
    """A machine's speed drifts, so only times of the same round are compared."""
    return statistics.median(a / b for a, b in zip(numerators, denominators, strict=True))


def race(engines: list[str], get_ready: Callable[[str], Ready], rounds: int) -> Record:
    """Times the engines in turn. One that fails in any round gets the reason, and no time."""
    ready: dict[str, Ready] = {}
    times: dict[str, list[float]] = {engine: [] for engine in engines}
    record: Record = {}
    for _ in range(rounds):
        for engine in list(times):
            try:
                if engine not in ready:
                    ready[engine] = get_ready(engine)
                times[engine].append(ready[engine].time_ms())
            except Failed as failure:
                print(f"  {engine}: {failure}", file=sys.stderr)
                record[engine] = {"failed": True}
                del times[engine]
    for engine, own in times.items():
        record[engine] = {"ms": statistics.median(own), "rounds": rounds}
        if ready[engine].compile_s is not None:
            record[engine]["compile_s"] = ready[engine].compile_s
        if engine != "tilery" and "tilery" in times:
            record[engine]["ratio"] = median_ratio(own, times["tilery"])
    return record


def speed(case: Case, peers: list[str], settings: Settings) -> Record:
    with TemporaryDirectory() as scratch:
        return race(["tilery", *peers], lambda engine: prepare(engine, case, Path(scratch), settings), settings.rounds)


def memory(case: Case, settings: Settings) -> Record:
    with TemporaryDirectory() as scratch:
        module = Path(scratch) / "model.vmfb"
        compiling = measure([settings.tilery, "compile", case.model, "-o", module])
        flags = [*case.input_flags, f"--threads={settings.threads}", "--repeat=3"]
        running = measure([settings.tilery, "run", module, *flags])
        return {
            "model_bytes": case.model.stat().st_size,
            "module_bytes": module.stat().st_size,
            "compile_bytes": compiling.peak_bytes,
            "run_bytes": running.peak_bytes,
        }


def one_dispatch(settings: Settings) -> Record:
    from .synthetic import write_one_dispatch

    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_expected(folder, write_one_dispatch(folder / "model.onnx"))
        # IREE's tool gives only a mean.
        return speed(Case(folder), ["iree"], replace(settings, device="local-sync", statistic="mean_ms"))


def scaling(kind: str, layers: int, settings: Settings) -> Record:
    """The CPU time to compile a chain, and one that is ten times as long."""
    from .synthetic import write_chain

    with TemporaryDirectory() as scratch:
        models = {count: Path(scratch) / f"{count}.onnx" for count in (layers, 10 * layers)}
        times: dict[int, list[float]] = {count: [] for count in models}
        for count, model in models.items():
            write_chain(kind, count, model)
        for _ in range(settings.rounds):
            for count, model in models.items():
                usage = measure([settings.tilery, "compile", model, "-o", model.with_suffix(".vmfb")])
                times[count].append(usage.cpu_seconds)
    short, long = times.values()
    medians = [statistics.median(short), statistics.median(long)]
    return {"layers": list(models), "cpu_s": medians, "ratio": median_ratio(long, short)}
