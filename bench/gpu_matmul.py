"""Counts, on the simulator, what Tilery's and IREE's kernels do for a large f16 product, and rewrites the table."""

import argparse
import json
import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from .engines import iree_tool
from .process import ROOT, Command, Failed, call
from .results import write_whole

Counts = dict[str, float]

PROGRAM = """
func.func @main(%a: tensor<{n}x{n}xf16>, %b: tensor<{n}x{n}xf16>) -> tensor<{n}x{n}xf32> {{
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<{n}x{n}xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<{n}x{n}xf32>) -> tensor<{n}x{n}xf32>
  %sums = linalg.matmul indexing_maps = [
      affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> ({rhs})>, affine_map<(m, n, k) -> (m, n)>]
      ins(%a, %b : tensor<{n}x{n}xf16>, tensor<{n}x{n}xf16>) outs(%zeros : tensor<{n}x{n}xf32>) -> tensor<{n}x{n}xf32>
  return %sums : tensor<{n}x{n}xf32>
}}
"""
# The chip, the size of each axis, and whether the right-hand side is transposed.
CASES = [
    ("gfx942", 1024, False),
    ("gfx942", 1024, True),
    ("gfx942", 2048, False),
    ("gfx950", 1024, False),
    ("sm_80", 1024, False),
    ("sm_80", 1024, True),
    ("sm_80", 2048, False),
]
COLUMNS = {
    "Instructions per matrix instruction": ".2f",
    "Instructions per 4,096 multiply-adds": ".2f",
    "Global traffic, MiB": ",.0f",
    "Bank conflicts, cycles": ",.0f",
}
MOST_RATIO = 1.25


def count(tilery: Path, compiling: Command, device: str, size: int, folder: Path) -> Counts:
    """Also checks the result, which is exact, since the factors are small integers."""
    module, report = folder / "product.vmfb", folder / "counters.json"
    call([*compiling, folder / "product.mlir", "-o", module])
    files = [f"--input=@{folder}/a.npy", f"--input=@{folder}/b.npy", f"--expected_output=@{folder}/sums.npy"]
    flags = [f"--device={device}-sim", f"--counters-json={report}", "--rtol=0", "--atol=0"]
    call([tilery, "run", module, *files, *flags])
    kernels = json.loads(report.read_text())

    def total(*names: str) -> float:
        return float(sum(kernel[name] for kernel in kernels for name in names))

    figures = [
        total("instructions") / total("matrix_instructions"),
        total("instructions") / (size**3 / 4096),
        total("global_bytes_read", "global_bytes_written") / 2**20,
        total("shared_bank_conflicts" if device == "cuda" else "lds_bank_conflicts"),
    ]
    return dict(zip(COLUMNS, figures, strict=True))


def compare(tilery: Path, chip: str, size: int, is_transposed: bool) -> tuple[Counts, Counts]:
    """Tilery's counts and IREE's, each with its default flags."""
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "product.mlir").write_text(PROGRAM.format(n=size, rhs="n, k" if is_transposed else "k, n"))
        a, b = np.random.default_rng(0).integers(-4, 5, (2, size, size)).astype(np.float32)
        np.save(folder / "a.npy", a.astype(np.float16))
        np.save(folder / "b.npy", b.astype(np.float16))
        np.save(folder / "sums.npy", a @ (b.T if is_transposed else b))
        ours: Command = [tilery, "compile", f"--target={chip}"]
        device, backend = ("cuda", "cuda") if chip.startswith("sm_") else ("hip", "rocm")
        irees: Command = [iree_tool("compile"), f"--iree-hal-target-device={device}", f"--iree-{backend}-target={chip}"]
        return count(tilery, ours, device, size, folder), count(tilery, irees, device, size, folder)


def cell(ours: float, irees: float, style: str) -> str:
    ratio = f" ({ours / irees:.2f}x)" if irees else ""
    return f"{ours:{style}} / {irees:{style}}{ratio}"


def main() -> int:
    parser = argparse.ArgumentParser("python -m bench.gpu_matmul", description=__doc__)
    parser.add_argument("--tilery", type=Path, default=ROOT / "target/release/tilery", help="the program")
    parser.add_argument("--page", type=Path, default=ROOT / "docs/gpu-matmul.md")
    arguments = parser.parse_args()
    page, is_within = arguments.page.read_text(), True
    rows = [f"| Simulated: Tilery / IREE | {' | '.join(COLUMNS)} |", "|---" * (len(COLUMNS) + 1) + "|"]
    for chip, size, is_transposed in CASES:
        title = f"{chip}, {size}³, {'A·Bᵀ' if is_transposed else 'A·B'}"
        try:
            ours, irees = compare(arguments.tilery.absolute(), chip, size, is_transposed)
        except Failed as failure:
            print(f"{title}: {failure}", file=sys.stderr)
            return 1
        cells = [cell(ours[name], irees[name], style) for name, style in COLUMNS.items()]
        rows.append(f"| {title} | {' | '.join(cells)} |")
        print(rows[-1], flush=True)
        is_within &= all(ours[name] <= MOST_RATIO * irees[name] for name in COLUMNS)
    table = "\n".join(["<!-- counts -->", *rows, "<!-- end -->"])
    write_whole(arguments.page, re.sub(r"<!-- counts -->.*?<!-- end -->", table, page, flags=re.DOTALL))
    if not is_within:
        print(f"a count is more than {MOST_RATIO} times IREE's", file=sys.stderr)
    return 0 if is_within else 1


if __name__ == "__main__":
    sys.exit(main())
