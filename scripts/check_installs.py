"""Installs Tilery by each route, from an empty folder outside the checkout, and compiles and runs a model with it.

python scripts/check_installs.py CASE [--route NAME]...

CASE is a folder with model.onnx, input_N.npy and output_N.npy, such as bench/run.sh makes for MiniLM. A route builds
the compiler, which takes minutes. Commit first: Git routes install HEAD, and Cargo packages only a clean checkout.
"""

import argparse
import json
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# The limit of crates.io.
MOST_CRATE_BYTES = 10 << 20


def run(folder: Path, *command: str | Path) -> None:
    print("+", *command, flush=True)
    subprocess.run(command, cwd=folder, check=True)


def head() -> str:
    return subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=ROOT, text=True).strip()


def cargo_git(folder: Path) -> Path:
    run(folder, "cargo", "install", "--locked", "--root=.", f"--git={ROOT.as_uri()}", f"--rev={head()}", "tilery")
    return folder / "bin/tilery"


def unpack_crates(folder: Path) -> Path:
    """Leaves the packaged crates in the folder, standing in for a registry. Returns that of `tilery`."""
    run(ROOT, "cargo", "package", "--workspace", "--locked", "--no-verify", f"--target-dir={folder / 'packaging'}")
    crates: dict[str, Path] = {}
    for archive in sorted(folder.glob("packaging/package/tilery*.crate")):
        with tarfile.open(archive) as contents:
            contents.extractall(folder, filter="data")
        if archive.stat().st_size > MOST_CRATE_BYTES:
            raise SystemExit(f"error: {archive.name} is too large for a registry")
        crates[archive.stem.rsplit("-", 1)[0]] = folder / archive.stem
    patches = [f"{name} = {{ path = {json.dumps(str(path))} }}\n" for name, path in crates.items() if name != "tilery"]
    (folder / ".cargo").mkdir()
    (folder / ".cargo/config.toml").write_text("[patch.crates-io]\n" + "".join(patches))
    return crates["tilery"]


def cargo_crates(folder: Path) -> Path:
    run(folder, "cargo", "install", "--root=.", f"--path={unpack_crates(folder)}")
    return folder / "bin/tilery"


def new_environment(folder: Path) -> Path:
    run(folder, sys.executable, "-m", "venv", "venv")
    return folder / "venv/bin"


def without_rust(programs: Path) -> list[str]:
    """What comes before a command so that it finds no program but these, and nothing in the user's home."""
    return ["env", "-i", f"PATH={programs}", f"HOME={programs.parent}"]


def wheel(folder: Path) -> Path:
    programs = new_environment(folder)
    run(folder, programs / "pip", "wheel", "--no-deps", "--wheel-dir=wheels", ROOT)
    run(folder, programs / "pip", "install", "--only-binary=:all:", *folder.glob("wheels/*.whl"))
    return programs / "tilery"


def pip_git(folder: Path) -> Path:
    programs = new_environment(folder)
    run(folder, programs / "pip", "install", f"git+{ROOT.as_uri()}@{head()}")
    return programs / "tilery"


# Each installs into an empty folder, and returns the program `tilery`.
ROUTES: dict[str, Callable[[Path], Path]] = {
    "cargo-git": cargo_git,
    "cargo-crates": cargo_crates,
    "wheel": wheel,
    "pip-git": pip_git,
}


def compile_and_run(tilery: Path, case: Path, folder: Path) -> None:
    def flags(flag: str, stem: str) -> list[str]:
        return [f"--{flag}=@{case}/{stem}_{index}.npy" for index in range(len(list(case.glob(f"{stem}_*.npy"))))]

    is_python = tilery.with_name("python").exists()
    bare = without_rust(tilery.parent) if is_python else []
    if is_python:
        run(folder, *bare, "python", ROOT / "scripts/check_python_install.py", case)
    run(folder, *bare, tilery, "compile", case / "model.onnx", "-o", "model.vmfb")
    run(folder, *bare, tilery, "run", "model.vmfb", *flags("input", "input"), *flags("expected_output", "output"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("case", type=Path, metavar="CASE")
    parser.add_argument("--route", action="append", choices=list(ROUTES), help="[default: all]")
    arguments = parser.parse_args()
    case = arguments.case.resolve()
    if not all((case / name).is_file() for name in ["model.onnx", "output_0.npy"]):
        parser.error(f"{case} lacks model.onnx or output_0.npy")
    # An installed Tilery must find LLVM by itself.
    for name in [name for name in os.environ if name.startswith("TILERY_")]:
        del os.environ[name]
    for route in arguments.route or ROUTES:
        start = time.monotonic()
        with tempfile.TemporaryDirectory(prefix="tilery-install-") as folder:
            compile_and_run(ROUTES[route](Path(folder)), case, Path(folder))
        print(f"{route}: installed, and the results are right ({time.monotonic() - start:.0f} s)", flush=True)


if __name__ == "__main__":
    main()
