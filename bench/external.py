"""Compares a module whose weights are in a parameter file with one that holds them."""

import json
import statistics
from pathlib import Path
from tempfile import TemporaryDirectory

from .case import Case
from .engines import Settings
from .figures import median_ratio
from .process import Command, call, measure
from .results import Record


def measure_both(case: Case, storage: str, settings: Settings) -> Record:
    """Each list has the figure with embedded weights, and then that with external ones."""
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        embedded, external, weights = scratch / "embedded.vmfb", scratch / "external.vmfb", scratch / "w.safetensors"
        call([settings.tilery, "compile", case.model, "-o", embedded])
        export = [f"--export-parameters={weights}", f"--parameter-storage={storage}"]
        call([settings.tilery, "compile", case.model, "-o", external, *export])
        threads = f"--threads={settings.threads}"
        targets: list[Command] = [[embedded, threads], [external, threads, f"--parameters={weights}"]]
        for target in targets:
            case.check_program([settings.tilery, "run", *target], scratch)

        calls: list[list[float]] = [[], []]
        starts: list[list[float]] = [[], []]
        for _ in range(settings.rounds):
            for target, own_calls, own_starts in zip(targets, calls, starts, strict=True):
                bench = [
                    settings.tilery,
                    "bench",
                    *target,
                    *case.input_flags,
                    f"--seconds={settings.seconds}",
                    "--json",
                ]
                own_calls.append(json.loads(call(bench))["median_ms"])
                own_starts.append(measure([settings.tilery, "run", *target, *case.input_flags]).seconds)
    medians = {"ms": list(map(statistics.median, calls)), "start_s": list(map(statistics.median, starts))}
    return {**medians, "ratio": median_ratio(*calls), "rounds": settings.rounds}
