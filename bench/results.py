"""The results file: what was measured, on what, and when."""

import datetime
import json
import os
import platform
import re
from importlib import metadata
from pathlib import Path
from typing import Any

from .process import call

Record = dict[str, Any]
PACKAGES = {"onnxruntime": "onnxruntime", "openvino": "openvino", "iree": "iree-base-compiler"}


def machine() -> Record:
    facts = Path("/proc/cpuinfo").read_text()
    name = re.search(r"model name\s*: (.*)", facts)
    return {
        "cpu": name[1] if name else platform.machine(),
        "features": [feature for feature in ("avx2", "avx512f", "asimd") if feature in facts.split()],
        "cores": len(os.sched_getaffinity(0)),
        "system": f"{platform.system()} {platform.machine()}",
    }


def versions(tilery: Path) -> Record:
    installed = {package.name.replace("_", "-"): package.version for package in metadata.distributions()}
    peers = {peer: installed[package] for peer, package in PACKAGES.items() if package in installed}
    return {"tilery": call([tilery, "--version"]).split()[1], **peers}


def load(path: Path) -> Record:
    results: Record = json.loads(path.read_text()) if path.exists() else {}
    return results


def for_this_machine(results: Record, tilery: Path) -> Record:
    """Keeps earlier figures only if they come from the same hardware and versions."""
    setting = {"machine": machine(), "versions": versions(tilery)}
    return results if setting.items() <= results.items() else setting


def store(results: Record, keys: list[str], record: Record) -> None:
    """Adds to the record at `keys`, and leaves the rest of it: a race of some engines keeps the others' figures."""
    for key in keys:
        results = results.setdefault(key, {})
    results.update(rounded(record), date=datetime.date.today().isoformat())


def rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: rounded(part) for key, part in value.items()}
    if isinstance(value, list):
        return [rounded(part) for part in value]
    return float(f"{value:.4g}") if isinstance(value, float) else value


def write_whole(path: Path, text: str) -> None:
    partial = path.with_name(path.name + ".part")
    partial.write_text(text)
    partial.replace(path)


def save(results: Record, path: Path) -> None:
    """Each innermost record takes one line."""
    text = re.sub(r"\{[^{}]*\}", lambda flat: json.dumps(json.loads(flat[0])), json.dumps(results, indent=1))
    write_whole(path, text + "\n")
