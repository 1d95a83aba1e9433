"""Checks cases on another CPU, under qemu-user: as C output, or as modules on a runtime that was built for it."""

import argparse
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from .case import Array, Case
from .process import ROOT, Command, Failed, call

# The weakest of qemu's CPUs that can run each target.
CPUS = {
    "x86-64-v2": "Nehalem",
    "x86-64-v3": "Haswell",
    "aarch64": "cortex-a53",
    "aarch64+dotprod": "cortex-a76",
    "riscv64": "rv64,v=true,vext_spec=v1.0",
    "riscv64+nov": "rv64,v=false",
}

DRIVER = """#include <stdio.h>
#include <stdlib.h>
#include "model.h"

void *load(const char *path, size_t size) {{
  void *bytes = malloc(size + 1);
  FILE *file = fopen(path, "rb");
  if (!bytes || !file || fread(bytes, 1, size, file) != size) abort();
  return bytes;
}}

static void save(const char *path, const void *bytes, size_t size) {{
  FILE *file = fopen(path, "wb");
  if (!file || fwrite(bytes, 1, size, file) != size || fclose(file)) abort();
}}

static void check(tilery_status status) {{
  if (status.code == TILERY_OK) return;
  fprintf(stderr, "error: %s\\n", status.message);
  exit(1);
}}

int main(int count, char **arguments) {{
  model_model *model;
  (void)count;
  check(model_init(&model, malloc(MODEL_MEMORY_BYTES), MODEL_MEMORY_BYTES, NULL));
{body}
  return 0;
}}
"""


@dataclass
class Machine:
    architecture: str
    cpu: str

    def command(self, program: Path) -> Command:
        prefix = [] if self.architecture == "x86_64" else ["-L", f"/usr/{self.architecture}-linux-gnu"]
        return [f"qemu-{self.architecture}", "-cpu", self.cpu, *prefix, program]


def driver(header: str, inputs: list[Array], expected: list[Array]) -> str:
    """A program that calls the first export. Its arguments are the files of the inputs, then those of the results."""
    first = re.search(r'/\* "[^\n]*\n(.*?)\*/.*?tilery_status (\w+)\(', header, re.DOTALL)
    if first is None:
        raise Failed("the model has no export")
    shapes = [found.split("x") for found in re.findall(r"tensor<((?:[\d?]+x)*)", first[1])]
    if len(shapes) != len(inputs) + len(expected):
        raise Failed("the export takes or gives something other than the case's tensors")
    before, arguments, after = [], ["model"], []
    for index, (array, shape) in enumerate(zip(inputs, shapes, strict=False)):
        arguments.append(f"load(arguments[{1 + index}], {array.nbytes})")
        arguments += [str(size) for size, stated in zip(array.shape, shape, strict=False) if stated == "?"]
    for index, (array, shape) in enumerate(zip(expected, shapes[len(inputs) :], strict=True)):
        sizes = [f"size{index}_{axis}" if size == "?" else size for axis, size in enumerate(shape[:-1])]
        dynamic = [size for size in sizes if not size.isdigit()]
        length = " * ".join([f"(size_t){array.itemsize}", *sizes])
        before += [f"int64_t {size};" for size in dynamic]
        before.append(f"void *result{index} = {'NULL' if dynamic else f'malloc({length} + 1)'};")
        arguments += [f"(void *)&result{index}" if dynamic else f"result{index}", *(f"&{size}" for size in dynamic)]
        after.append(f"save(arguments[{1 + len(inputs) + index}], result{index}, {length});")
        values = "".join(f", (long long){size}" for size in sizes)
        after.append(f'printf("{"x".join(["%lld"] * len(sizes))}\\n"{values});')
    return DRIVER.format(body="\n".join([*before, f"check({first[2]}({', '.join(arguments)}));", *after]))


def check(case: Case, scratch: Path, machine: Machine, options: argparse.Namespace) -> None:
    inputs, expected = ([np.load(path) for path in paths] for paths in (case.inputs, case.outputs))
    given, results = ([scratch / f"{path.stem}.bin" for path in paths] for paths in (case.inputs, case.outputs))
    for array, path in zip(inputs, given, strict=True):
        array.tofile(path)
    compile_to: Command = [options.tilery, "compile", case.model, f"--target={options.target}", "-o"]
    if options.runner:
        call([*compile_to, scratch / "model.vmfb"])
        shapes = ["x".join(map(str, array.shape)) for array in inputs]
        printed = call([*machine.command(options.runner), scratch / "model.vmfb", scratch, *shapes])
    else:
        call([*compile_to, scratch / "model.c", "--emit=c"])
        (scratch / "main.c").write_text(driver((scratch / "model.h").read_text(), inputs, expected))
        sources = [scratch / name for name in ("main.c", "model.c", "model.kernels.o")]
        flags = ["-std=c99", "-Wall", "-Werror", "-Wl,--fatal-warnings", "-lm"]
        call([f"{machine.architecture}-linux-gnu-gcc", *sources, *flags, "-o", scratch / "model"])
        printed = call([*machine.command(scratch / "model"), *given, *results])
    found = [[int(size) for size in line.split("x") if size] for line in printed.splitlines()]
    parts = zip(results, expected, found, strict=True)
    case.check([np.fromfile(path, like.dtype).reshape(shape) for path, like, shape in parts])


def failures(folders: list[Path], machine: Machine, options: argparse.Namespace) -> Iterator[str]:
    for folder in folders:
        with TemporaryDirectory() as scratch:
            try:
                check(Case(folder), Path(scratch), machine, options)
            except (Failed, ValueError) as error:
                yield f"{folder.name}: {error}"


def absolute(text: str) -> Path:
    return Path(text).resolve()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.cross", description=__doc__)
    parser.add_argument("folders", nargs="+", type=absolute, help="cases, or folders of cases")
    parser.add_argument("--target", required=True, help="as for `tilery compile`; the first names the architecture")
    parser.add_argument("--cpu", help="as for qemu [default: the weakest that runs the first target]")
    parser.add_argument("--runner", type=absolute, help="the runtime's example `call`, built for that architecture")
    parser.add_argument("--tilery", type=absolute, default=ROOT / "target/release/tilery")
    options = parser.parse_args()
    first = options.target.split(",")[0]
    if not (cpu := options.cpu or CPUS.get(first)):
        parser.error(f"name a --cpu for {first}, or choose a target from: {', '.join(CPUS)}")
    machine = Machine("x86_64" if first.startswith("x86-64") else first.split("+")[0], cpu)
    folders = sorted({path.parent for folder in options.folders for path in folder.rglob("output_0.npy")})
    failed = 0
    try:
        for failure in failures(folders, machine, options):
            print(failure, flush=True)
            failed += 1
    except FileNotFoundError as error:
        sys.exit(f"error: {error.filename} is missing; Debian has qemu-user and gcc-ARCHITECTURE-linux-gnu")
    print(f"{len(folders) - failed} of {len(folders)} cases pass for {options.target} on qemu's {cpu}")
    sys.exit(1 if failed or not folders else 0)


if __name__ == "__main__":
    main()
