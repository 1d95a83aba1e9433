"""Checks that truncated and altered models and modules give a result or a clear error: no panic, signal or hang.

python -m bench.altered [--count 1000] [--seed 0] [--keep FOLDER]

The originals are the programs and models under tests/, and their VMVX modules. Every copy is run without native code
and under the runtime's limits. One model in four is compiled for this CPU as well.
"""

import argparse
import os
import random
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .alterations import alter_bytes, alter_mlir, alter_onnx, truncate
from .process import ROOT

LIMITS = ["--no-native-code", "--max-instructions=5000000", "--max-memory=256M", "--threads=1"]
MOST_CPU_SECONDS = 20
# For a program that waits and so uses no CPU.
MOST_WALL_SECONDS = 200
MOST_DATA_KIB = 2 << 20
MOST_ORIGINAL_BYTES = 40_000
RESULT, ERROR = "a result", "a clear error"


@dataclass
class Original:
    path: Path
    calls: list[list[str]]


def originals() -> Iterator[Original]:
    for path in sorted((ROOT / "tests/cases").rglob("model.*")):
        inputs = sorted(path.parent.glob("input_*.npy"), key=lambda file: int(file.stem.removeprefix("input_")))
        yield Original(path, [[f"--input=@{file}" for file in inputs]])
    for path in sorted((ROOT / "tests/execute").rglob("*.mlir")):
        text = path.read_text()
        calls = [shlex.split(line, comments=True) for line in re.findall(r"^\s*// CALL:(.*)", text, re.MULTILINE)]
        # The others need flags or files of their own.
        if calls and not re.search(r"// (PARAMETERS|PREPARE|COMPILE)", text):
            yield Original(path, [[f"--function={name}", *flags] for name, *flags in calls])


def outcome(command: list[str], folder: Path) -> str:
    """RESULT, ERROR, or what went wrong."""
    caps = f'ulimit -c 0; ulimit -t {MOST_CPU_SECONDS}; ulimit -d {MOST_DATA_KIB}; exec "$@"'
    try:
        done = subprocess.run(
            ["sh", "-c", caps, "sh", *command],
            cwd=folder,
            # Each thread's stack counts as data, and a cached module would skip the compiler.
            env={**os.environ, "RAYON_NUM_THREADS": "1", "TILERY_CACHE_SIZE": "0"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            timeout=MOST_WALL_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return f"no answer within {MOST_WALL_SECONDS} s"
    errors = done.stderr.decode(errors="replace")
    if "internal error" not in errors:
        if done.returncode == 0:
            return RESULT
        if done.returncode in (1, 2) and re.search(r"^error: \S", errors, re.MULTILINE):
            return ERROR
    return f"status {done.returncode}: {errors.strip()[:300]}"


def altered(kind: str, content: bytes, chance: random.Random) -> bytes:
    way = chance.random()
    if way < 0.08:
        return truncate(content, chance)
    if way < 0.2 or kind == "vmfb":
        return alter_bytes(content, chance)
    return alter_onnx(content, chance) if kind == "onnx" else alter_mlir(content.decode(), chance).encode()


def vmvx_module(tilery: str, original: Original, scratch: Path) -> bytes | None:
    """None if the program has no form for VMVX."""
    module = scratch / ("-".join(original.path.relative_to(ROOT).parts) + ".vmfb")
    if not module.exists():
        outcome([tilery, "compile", str(original.path), "--target=vmvx", "-o", str(module)], original.path.parent)
    return module.read_bytes() if module.exists() else None


def trial(tilery: str, kind: str, pool: list[Original], chance: random.Random, scratch: Path) -> tuple[str, list[str]]:
    """Runs one copy, which it leaves in `scratch`. Returns the outcome and the last command."""
    content = None
    while content is None:
        original = chance.choice(pool)
        content = vmvx_module(tilery, original, scratch) if kind == "vmfb" else original.path.read_bytes()
    copy = scratch / f"copy.{kind}"
    while (changed := altered(kind, content, chance)) == content:
        pass
    copy.write_bytes(changed)
    call = [flag for flag in chance.choice(original.calls) if flag.startswith(("--function=", "--input="))]
    if kind != "vmfb" and chance.random() < 0.25:
        command = [tilery, "compile", str(copy), "-o", os.devnull]
        if (found := outcome(command, original.path.parent)) not in (RESULT, ERROR):
            return found, command
    command = [tilery, "run", str(copy), *LIMITS, *call]
    return outcome(command, original.path.parent), command


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tilery", type=Path, default=ROOT / "target/release/tilery")
    parser.add_argument("--count", type=int, default=1000, help="copies: a third each of ONNX, MLIR and modules")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder for the copies that show a fault")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    small = [original for original in originals() if original.path.stat().st_size <= MOST_ORIGINAL_BYTES]
    pools = {kind: [original for original in small if original.path.suffix == f".{kind}"] for kind in ("onnx", "mlir")}
    pools["vmfb"] = small
    counts: dict[str, Counter[str]] = {kind: Counter() for kind in pools}
    with tempfile.TemporaryDirectory() as name:
        for index in range(arguments.count):
            kind, chance = list(pools)[index % len(pools)], random.Random(f"{arguments.seed} {index}")
            found, command = trial(str(arguments.tilery.resolve()), kind, pools[kind], chance, Path(name))
            counts[kind][found if found in (RESULT, ERROR) else "a fault"] += 1
            if found not in (RESULT, ERROR):
                print(f"copy {index}: {shlex.join(command)[:300]}\n  {found}", flush=True)
                if arguments.keep:
                    arguments.keep.mkdir(parents=True, exist_ok=True)
                    shutil.copy(Path(name) / f"copy.{kind}", arguments.keep / f"{arguments.seed}-{index}.{kind}")
    for kind, count in counts.items():
        print(f"{kind}: {count[RESULT]} results, {count[ERROR]} clear errors, {count['a fault']} faults")
    return int(any(count["a fault"] for count in counts.values()))


if __name__ == "__main__":
    sys.exit(main())
