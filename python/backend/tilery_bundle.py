"""Finds LLVM, its linker and their licences in the Rust toolchain, and adds them to a wheel."""

import base64
import csv
import hashlib
import io
import os
import shutil
import subprocess
import zipfile
from collections.abc import Mapping
from pathlib import Path

FOLDER = "tilery/_llvm"
# LLVM's terms, and those of the C++ library that is linked into it.
LICENCES = ("Apache-2.0", "LLVM-exception", "NCSA", "GPL-3.0-or-later", "GCC-exception-3.1")
# Some of the library's names are linker scripts of a few bytes.
LEAST_LIBRARY_BYTES = 4096


class Missing(Exception):
    pass


def ask_rustc(what: str) -> Path:
    return Path(subprocess.check_output([os.environ.get("RUSTC", "rustc"), "--print", what], text=True).strip())


def toolchain_files() -> dict[str, Path]:
    """By their names in the wheel. The linker looks for the library, under its own name, in `../lib`."""
    sysroot = ask_rustc("sysroot")
    libraries = [path for path in sysroot.glob("lib/libLLVM*") if path.stat().st_size > LEAST_LIBRARY_BYTES]
    library = next((path for path in sorted(libraries) if not path.is_symlink()), None)
    if library is None:
        raise Missing(f"the Rust toolchain in {sysroot} has no libLLVM")
    notices = sysroot / "share/doc/rust"
    files = {
        f"lib/{library.name}": library,
        "bin/rust-lld": ask_rustc("target-libdir").with_name("bin") / "rust-lld",
        "licenses/README.txt": Path(__file__).with_name("llvm_notice.txt"),
        "licenses/COPYRIGHT.html": notices / "COPYRIGHT.html",
        **{f"licenses/{name}.txt": notices / f"licenses/{name}.txt" for name in LICENCES},
    }
    for path in files.values():
        if not path.is_file():
            raise Missing(f"there is no {path}")
    return {f"{FOLDER}/{name}": path for name, path in files.items()}


def record_of(name: str, path: Path) -> list[str]:
    with path.open("rb") as file:
        digest = base64.urlsafe_b64encode(hashlib.file_digest(file, "sha256").digest())
    return [name, f"sha256={digest.rstrip(b'=').decode()}", str(path.stat().st_size)]


def add_files(wheel: Path, result: Path, files: Mapping[str, Path]) -> None:
    """Writes a copy of the wheel that also has the files, whole or not at all."""
    partial = result.with_suffix(".partial")
    try:
        with zipfile.ZipFile(wheel) as old, zipfile.ZipFile(partial, "w") as new:
            record = next(entry for entry in old.infolist() if entry.filename.endswith(".dist-info/RECORD"))
            for name, path in files.items():
                entry = zipfile.ZipInfo(name, record.date_time)
                entry.compress_type = zipfile.ZIP_DEFLATED
                entry.external_attr = (0o100755 if "/bin/" in name else 0o100644) << 16
                with path.open("rb") as source, new.open(entry, "w") as target:
                    shutil.copyfileobj(source, target)
            rows = io.StringIO()
            csv.writer(rows, lineterminator="\n").writerows(record_of(*pair) for pair in files.items())
            for entry in old.infolist():
                new.writestr(entry, (rows.getvalue().encode() if entry is record else b"") + old.read(entry))
        partial.replace(result)
    finally:
        partial.unlink(missing_ok=True)
