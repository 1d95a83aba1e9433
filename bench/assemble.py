"""Compiles cases for GPUs, and has NVIDIA's ptxas assemble each PTX kernel and spirv-val check each shader."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from .process import ROOT, TIMEOUT_S, Command, Failed, call


@dataclass
class Kernel:
    """What ptxas reports."""

    name: str
    registers: int
    stack_bytes: int
    spilled_bytes: int

    @property
    def is_product(self) -> bool:
        return re.search(r"_dispatch(_\d+)+_(matmul|conv)", self.name) is not None

    def __str__(self) -> str:
        memory = f"{self.stack_bytes} bytes of stack, {self.spilled_bytes} spilled"
        return f"{self.name}: {self.registers} registers, {memory}"


@dataclass
class Findings:
    files: int = 0
    kernels: list[Kernel] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        figures = [f"{self.files} accepted"]
        if self.kernels:
            figures.append(f"at most {max(kernel.registers for kernel in self.kernels)} registers")
            figures.append(f"{sum(kernel.is_product for kernel in self.kernels)} products")
            figures.append(f"{sum(kernel.spilled_bytes > 0 for kernel in self.kernels)} with spills")
        return ", ".join([*figures, f"{len(self.faults)} faults"])


def read_report(report: str) -> list[Kernel]:
    """Takes what `ptxas --verbose` prints. A kernel's figures include those of the functions that it calls."""
    kernels = []
    for part in report.split("Compiling entry function '")[1:]:
        name = part.partition("'")[0]
        registers = re.search(r"Used (\d+) registers", part)
        frames = re.findall(r"(\d+) bytes stack frame, (\d+) bytes spill stores", part)
        if not registers or not frames:
            raise Failed(f"ptxas does not report the registers and spills of {name}")
        stack, spilled = (sum(map(int, column)) for column in zip(*frames, strict=True))
        kernels.append(Kernel(name, int(registers[1]), stack, spilled))
    if not kernels:
        raise Failed("ptxas reports no kernel")
    return kernels


def messages_of(command: Command) -> str:
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=TIMEOUT_S)
    except subprocess.TimeoutExpired:
        raise Failed(f"no answer within {TIMEOUT_S} s") from None
    messages = (done.stdout + done.stderr).strip()
    if done.returncode:
        raise Failed(messages or f"exit status {done.returncode}")
    return messages


def check_file(path: Path, target: str, tool: str, findings: Findings) -> None:
    if target == "vulkan":
        if messages := messages_of([tool, "--target-env", "vulkan1.3", path]):
            raise Failed(messages)
    else:
        report = messages_of([tool, "--verbose", f"--gpu-name={target}", path, "-o", path.with_suffix(".cubin")])
        kernels = read_report(report)
        findings.kernels += kernels
        findings.faults += [f"a product spills: {one}" for one in kernels if one.is_product and one.spilled_bytes]
    findings.files += 1


def check_model(tilery: Path, model: Path, target: str, tool: str) -> Findings:
    findings = Findings()
    with TemporaryDirectory() as scratch:
        module, dump = Path(scratch) / "module.vmfb", Path(scratch) / "kernels"
        try:
            call([tilery, "compile", model, f"--target={target}", f"--dump-kernels={dump}", "-o", module])
            kernels = json.loads(call([tilery, "inspect", module, "--json"]))["kernels"]
        except Failed as failure:
            return Findings(faults=[f"not compiled: {failure}"])
        paths = sorted(dump.rglob("*.spv" if target == "vulkan" else "*.ptx"))
        if len(paths) < len(kernels):
            findings.faults.append(f"the module has {len(kernels)} kernels, but {len(paths)} were dumped")
        for path in paths:
            try:
                check_file(path, target, tool, findings)
            except Failed as failure:
                findings.faults.append(f"{path.name} is refused: {failure}")
    return findings


def find_tool(target: str) -> str:
    if target == "vulkan":
        name, remedy = "spirv-val", "install SPIR-V Tools"
    else:
        name, remedy = os.environ.get("PTXAS", "ptxas"), "install nvidia-cuda-nvcc-cu12 with pip, and set PTXAS to it"
    tool = shutil.which(name)
    if tool is None:
        raise Failed(f"{name} is missing; {remedy}")
    return tool


def find_models(place: Path) -> list[Path]:
    models = [place] if place.is_file() else sorted([*place.rglob("model.mlir"), *place.rglob("model.onnx")])
    if not models:
        raise Failed(f"{place} has no model.mlir or model.onnx")
    return models


def main(words: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser("python -m bench.assemble", description=__doc__)
    parser.add_argument("cases", nargs="+", type=Path, help="models, cases, or folders of cases")
    parser.add_argument("--tilery", type=Path, default=ROOT / "target/release/tilery", help="the program")
    parser.add_argument("--target", action="append", help="sm_NN or vulkan [default: sm_80, sm_90 and vulkan]")
    parser.add_argument("--verbose", action="store_true", help="list every kernel, and not only those that spill")
    arguments = parser.parse_args(words)
    try:
        if not os.access(arguments.tilery, os.X_OK):
            raise Failed(f"there is no program {arguments.tilery}; name it with --tilery")
        tools = {target: find_tool(target) for target in arguments.target or ["sm_80", "sm_90", "vulkan"]}
        jobs = [(model, target) for place in arguments.cases for model in find_models(place) for target in tools]
    except Failed as failure:
        print(f"error: {failure}", file=sys.stderr)
        return 1

    def check(job: tuple[Path, str]) -> Findings:
        model, target = job
        return check_model(arguments.tilery.absolute(), model.absolute(), target, tools[target])

    totals = {target: Findings() for target in tools}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for (model, target), findings in zip(jobs, pool.map(check, jobs), strict=True):
            listed = [str(kernel) for kernel in findings.kernels if arguments.verbose or kernel.spilled_bytes]
            print(f"{model} for {target}: {findings}", *listed, *findings.faults, sep="\n    ", flush=True)
            totals[target].files += findings.files
            totals[target].kernels += findings.kernels
            totals[target].faults += findings.faults
    print("", *(f"In all, for {target}: {findings}" for target, findings in totals.items()), sep="\n")
    return 1 if any(findings.faults for findings in totals.values()) else 0


if __name__ == "__main__":
    sys.exit(main())
