"""Gets each engine ready to time a case: compiles it, and checks its results."""

import json
import re
import sys
import sysconfig
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .case import Case
from .process import Command, Failed, call, measure

IREE_CPU = [
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
    "--iree-llvmcpu-stack-allocation-limit=1048576",
    "--iree-input-demote-f64-to-f32=false",
]
IREE_FLAG_SETS = [[], ["--iree-opt-data-tiling"], ["--iree-opt-data-tiling", "--iree-opt-level=O2"]]
IREE_OLDEST_OPSET = 17


@dataclass(frozen=True)
class Settings:
    tilery: Path
    threads: int
    rounds: int
    seconds: float
    device: str = "local-task"
    statistic: str = "median_ms"


@dataclass
class Ready:
    time_ms: Callable[[], float]
    compile_s: float | None = None


def prepare(engine: str, case: Case, scratch: Path, settings: Settings) -> Ready:
    if engine == "tilery":
        return prepare_tilery(case, scratch, settings)
    if engine == "iree":
        return prepare_iree(case, scratch, settings)
    worker = [sys.executable, "-m", "bench.worker", engine, str(case.folder), str(settings.threads)]
    return Ready(lambda: float(call([*worker, str(settings.seconds)])))


def prepare_tilery(case: Case, scratch: Path, settings: Settings) -> Ready:
    module = scratch / "tilery.vmfb"
    compiling = measure([settings.tilery, "compile", case.model, "-o", module])
    flags = [f"--threads={settings.threads}"] if settings.device == "local-task" else [f"--device={settings.device}"]
    case.check_program([settings.tilery, "run", module, *flags], scratch)
    flags += [*case.input_flags, f"--seconds={settings.seconds}", "--json"]
    bench: Command = [settings.tilery, "bench", module, *flags]
    return Ready(lambda: float(json.loads(call(bench))[settings.statistic]), compiling.seconds)


def iree_tool(name: str) -> Path:
    """The native program where there is one, since its Python wrapper is slow to start."""
    root = Path(sysconfig.get_path("platlib")) / "iree"
    places = [root / "compiler/_mlir_libs", root / "_runtime_libs", Path(sys.executable).parent]
    found = next((place / f"iree-{name}" for place in places if (place / f"iree-{name}").exists()), None)
    if found is None:
        raise Failed(f"iree-{name} is not installed")
    return found


def iree_import(case: Case, scratch: Path) -> Path:
    import onnx

    opsets = onnx.load(case.model, load_external_data=False).opset_import
    is_old = any(opset.domain in ("", "ai.onnx") and opset.version < IREE_OLDEST_OPSET for opset in opsets)
    source, upgrade = scratch / "imported.mlir", [f"--opset-version={IREE_OLDEST_OPSET}"] if is_old else []
    call([iree_tool("import-onnx"), case.model, "-o", source, *upgrade])
    return source


def iree_entry(module: Path) -> str:
    exports = call([iree_tool("dump-module"), module]).split("Exported Functions:")[1].split("\n\n")[0]
    names: list[str] = re.findall(r"\] (\S+?)\(", exports)
    return next(name for name in names if not name.startswith("__") and not name.endswith("$async"))


def prepare_iree_with(flags: list[str], source: Path, case: Case, module: Path, settings: Settings) -> Ready:
    compiling = measure([iree_tool("compile"), source, "-o", module, *IREE_CPU, *flags])
    run = [f"--module={module}", f"--function={iree_entry(module)}", f"--device={settings.device}"]
    run.append(f"--task_topology_group_count={settings.threads}")
    case.check_program([iree_tool("run-module"), *run], module.parent)
    run += [*case.input_flags, "--time_unit=ms", "--benchmark_format=json"]
    run += [f"--benchmark_min_time={settings.seconds}s", "--benchmark_min_warmup_time=0.01"]
    bench: Command = [iree_tool("benchmark-module"), *run]
    return Ready(lambda: float(json.loads(call(bench))["benchmarks"][0]["real_time"]), compiling.seconds)


def prepare_iree(case: Case, scratch: Path, settings: Settings) -> Ready:
    """Uses the fastest flag set, which is remembered beside the case."""
    record, source = case.folder / "iree-flags.json", iree_import(case, scratch)
    if record.exists():
        return prepare_iree_with(json.loads(record.read_text()), source, case, scratch / "iree.vmfb", settings)
    tried, failures = [], []
    for index, flags in enumerate(IREE_FLAG_SETS):
        try:
            ready = prepare_iree_with(flags, source, case, scratch / f"iree{index}.vmfb", settings)
            tried.append((ready.time_ms(), flags, ready))
        except Failed as failure:
            failures.append(failure)
    if not tried:
        raise failures[0]
    _, flags, ready = min(tried, key=lambda attempt: attempt[0])
    record.write_text(json.dumps(flags))
    return ready
