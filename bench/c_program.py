"""Races MiniLM as C output against its module, both on one thread."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from .case import Case
from .engines import Ready, Settings, prepare_tilery
from .figures import race
from .process import call
from .results import Record


def prepare_c(case: Case, scratch: Path, settings: Settings) -> Ready:
    source, program, result = scratch / "minilm.c", scratch / "minilm", scratch / "result.bin"
    call([settings.tilery, "compile", case.model, "--emit=c", "-o", source])
    sources = [Path(__file__).with_suffix(".c"), source, source.with_suffix(".kernels.o")]
    call(["cc", "-std=c99", "-O2", "-I", scratch, *sources, "-lm", "-o", program])
    inputs = [scratch / f"{path.stem}.bin" for path in case.inputs]
    for path, raw in zip(case.inputs, inputs, strict=True):
        np.load(path).tofile(raw)
    shape = np.load(case.inputs[0]).shape

    def median_ms() -> float:
        printed = call([program, *inputs, *map(str, shape), str(settings.seconds), result])
        case.check([np.fromfile(result, np.float32).reshape(*shape, -1)])
        return float(printed)

    return Ready(median_ms)


def compare(case: Case, settings: Settings) -> Record:
    engines, alone = {"tilery": prepare_tilery, "c": prepare_c}, replace(settings, threads=1)
    with TemporaryDirectory() as scratch:
        return race(list(engines), lambda engine: engines[engine](case, Path(scratch), alone), settings.rounds)
