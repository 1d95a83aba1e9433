"""Compiles and runs a case with the installed Python package and its own LLVM. check_installs.py starts it."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

import tilery
import tilery.onnxruntime as ort


def main(case: Path) -> None:
    tools = subprocess.run(["tilery", "doctor"], capture_output=True, text=True).stdout
    if shutil.which("rustc") or tools.count(str(Path(tilery.__file__).with_name("_llvm"))) != 2:
        raise SystemExit(f"error: Rust is on the path, or LLVM and its linker are not the package's:\n{tools}")
    model = tilery.compile(case / "model.onnx")
    feed = {spec.name: np.load(case / f"input_{index}.npy") for index, spec in enumerate(model.inputs)}
    for results in (model.run(feed).values(), ort.InferenceSession(case / "model.onnx").run(None, feed)):
        for index, result in enumerate(results):
            np.testing.assert_allclose(result, np.load(case / f"output_{index}.npy"), rtol=1e-3, atol=1e-4, strict=True)
    print(f"{model} gives the right results")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
