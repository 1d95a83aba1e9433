"""Tunes a model, and races the module that the spec gives against the default one."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from .case import Case
from .engines import Ready, Settings
from .figures import race
from .process import TIMEOUT_S, Command, call
from .results import Record, write_whole

POOR_SPEC = Path(__file__).with_name("poor_spec.mlir")
POOR_MODEL = "minilm"


def prepare(case: Case, spec: Path | None, module: Path, settings: Settings) -> Ready:
    call([settings.tilery, "compile", case.model, "-o", module, *([f"--tuning-spec={spec}"] if spec else [])])
    threads = f"--threads={settings.threads}"
    case.check_program([settings.tilery, "run", module, threads], module.parent)
    flags = [threads, *case.input_flags, f"--seconds={settings.seconds}", "--json"]
    bench: Command = [settings.tilery, "bench", module, *flags]
    return Ready(lambda: float(json.loads(call(bench))["median_ms"]))


def compare(case: Case, start: Path | None, budget: float, settings: Settings, keep: Path | None) -> Record:
    """The race's ratios are to the engine called "tilery", which is the default.

    The tuner's report and spec are kept under the name `keep`, with the endings .json and .spec.mlir.
    """
    if keep:
        keep.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        specs = {"tilery": None, "tuned": folder / "tuned.mlir", **({"start": start} if start else {})}
        flags = [*case.input_flags, f"--threads={settings.threads}", f"--budget={budget}", "--json"]
        flags += [f"--output={specs['tuned']}", *([f"--tuning-spec={start}"] if start else [])]
        report = json.loads(call([settings.tilery, "tune", case.model, *flags], budget + TIMEOUT_S))
        if keep:
            write_whole(Path(f"{keep}.json"), json.dumps(report, indent=1) + "\n")
            write_whole(Path(f"{keep}.spec.mlir"), (folder / "tuned.mlir").read_text())
        record = race(
            list(specs), lambda name: prepare(case, specs[name], folder / f"{name}.vmfb", settings), settings.rounds
        )
    candidates = sum(len(row["trials"]) for row in report["dispatches"])
    return {**record, "budget_s": budget, "candidates": candidates, "changed_kernels": report["changed_kernels"]}
