"""Checks that what IREE's compiler prints after a phase compiles with Tilery, and gives right results.

python -m bench.resume CASES... [--phase dispatch-creation] [--flag=--iree-opt-level=O3]
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

from .case import Case
from .engines import IREE_CPU, iree_import, iree_tool
from .process import ROOT, Failed, call

UNPRINTED = "not compiled by IREE"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path, help="cases, or folders of cases")
    parser.add_argument("--tilery", type=Path, default=ROOT / "target/release/tilery")
    parser.add_argument("--iree-compile", type=Path, help="default: that of this Python")
    parser.add_argument(
        "--phase", choices=["input", "global-optimization", "dispatch-creation", "flow"], default="flow"
    )
    parser.add_argument("--flag", action="append", default=[], help="one more for IREE")
    parser.add_argument("--bare", action="store_true", help="leave out IREE's flags for this CPU")
    parser.add_argument("--keep", type=Path, help="a folder for IREE's text, which later runs reuse")
    return parser.parse_args()


def print_with_iree(case: Case, text: Path, scratch: Path, arguments: argparse.Namespace) -> None:
    source = iree_import(case, scratch) if case.model.suffix == ".onnx" else case.model
    program = arguments.iree_compile.resolve() if arguments.iree_compile else iree_tool("compile")
    flags = [*([] if arguments.bare else IREE_CPU), *arguments.flag]
    call([program, source, f"--compile-to={arguments.phase}", "-o", text, *flags])


def outcome(case: Case, scratch: Path, arguments: argparse.Namespace) -> str:
    text = (arguments.keep or scratch).resolve() / f"{case.folder.name}.{arguments.phase}.mlir"
    tilery, module, blame = arguments.tilery.resolve(), scratch / "module.vmfb", UNPRINTED
    try:
        if not text.exists():
            print_with_iree(case, text, scratch, arguments)
        blame = "not compiled by Tilery"
        call([tilery, "compile", text, f"--compile-from={arguments.phase}", "-o", module])
        blame = "wrong"
        case.check_program([tilery, "run", module], scratch)
    except Failed as failure:
        print(f"{case.folder.name}: {blame}: {failure}", flush=True)
        return blame
    return "right"


def main() -> None:
    arguments, counts = parse_arguments(), Counter[str]()
    if arguments.keep:
        arguments.keep.mkdir(parents=True, exist_ok=True)
    for first in sorted({path for folder in arguments.folders for path in folder.resolve().rglob("output_0.npy")}):
        with tempfile.TemporaryDirectory() as scratch:
            counts[outcome(Case(first.parent), Path(scratch), arguments)] += 1
    print(", ".join(f"{count} {kind}" for kind, count in counts.most_common()) or "no cases found")
    sys.exit(0 if set(counts) - {UNPRINTED} == {"right"} else 1)


if __name__ == "__main__":
    main()
