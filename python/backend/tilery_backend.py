"""The build backend: maturin's, whose wheel then gets LLVM and its linker from the Rust toolchain."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import maturin
import tilery_bundle
from maturin import (
    build_editable,
    build_sdist,
    prepare_metadata_for_build_editable,
    prepare_metadata_for_build_wheel,
)

# Without maturin's `get_requires_for_*`, which would fetch a Rust toolchain where there is none.
__all__ = [
    "build_editable",
    "build_sdist",
    "build_wheel",
    "prepare_metadata_for_build_editable",
    "prepare_metadata_for_build_wheel",
]

os.environ.setdefault("MATURIN_NO_INSTALL_RUST", "1")
os.environ.setdefault("MATURIN_NO_MISSING_BUILD_BACKEND_WARNING", "1")


def build_wheel(
    wheel_directory: str, config_settings: Mapping[str, Any] | None = None, metadata_directory: str | None = None
) -> str:
    try:
        files = tilery_bundle.toolchain_files()
    except tilery_bundle.Missing as why:
        print(f"warning: {why}, so this wheel will look for the system's LLVM", file=sys.stderr)
        files = {}
    with TemporaryDirectory() as scratch:
        name: str = maturin.build_wheel(scratch, config_settings, metadata_directory)
        tilery_bundle.add_files(Path(scratch, name), Path(wheel_directory, name), files)
    return name
