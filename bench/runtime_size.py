"""Prints the bytes of a stripped program that holds the runtime alone, in each of some profiles of Cargo.

python -m bench.runtime_size [PROFILE]... [--module DIGITS.vmfb]...
"""

import argparse
import json
import os
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

LTO = {"LTO": "true", "CODEGEN_UNITS": "1", "PANIC": "abort"}
# What each changes in the release profile, beside stripping.
PROFILES = {
    "default": {},
    "fast": LTO,
    "small": LTO | {"OPT_LEVEL": "s"},
}

PROGRAMS = ["module", "parameters"]
MANIFEST = """\
[package]
name = "sized"
edition = "2024"

[[bin]]
name = "module"
path = {program}

[[bin]]
name = "parameters"
path = {program}

[dependencies]
tilery-runtime = {{ path = {runtime} }}

[workspace]
"""


def build(folder: Path, profile: str) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    program, runtime = (json.dumps(str(ROOT / path)) for path in ["bench/runtime_size.rs", "crates/runtime"])
    (folder / "Cargo.toml").write_text(MANIFEST.format(program=program, runtime=runtime))
    shutil.copy(ROOT / "Cargo.lock", folder)
    settings = {f"CARGO_PROFILE_RELEASE_{key}": value for key, value in PROFILES[profile].items()}
    command = ["cargo", "build", "--quiet", "--release", "--target-dir=target"]
    subprocess.run(command, cwd=folder, env=os.environ | settings, check=True)
    for name in PROGRAMS:
        subprocess.run(["strip", "-o", f"{name}-{profile}", f"target/release/{name}"], cwd=folder, check=True)
    return [folder / f"{name}-{profile}" for name in PROGRAMS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profiles", nargs="*", metavar="PROFILE", help=f"of {', '.join(PROFILES)} [default: all]")
    parser.add_argument("--module", action="append", default=[], help="examples/digits, compiled: times a call of it")
    parser.add_argument("--folder", type=Path, default=ROOT / "target/runtime-size", help="where to build")
    arguments = parser.parse_args()
    if unknown := set(arguments.profiles) - set(PROFILES):
        parser.error(f"there is no profile {unknown.pop()}")
    for profile in arguments.profiles or PROFILES:
        for program in build(arguments.folder.resolve(), profile):
            times = [int(subprocess.check_output([program, module])) / 1000 for module in arguments.module]
            print(f"{program.name:20} {program.stat().st_size:9,} bytes", *(f"{us:6.2f} us" for us in times))


if __name__ == "__main__":
    main()
