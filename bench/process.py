"""Runs the programs that are measured."""

import json
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]
ROOT = Path(__file__).resolve().parents[1]
TIMEOUT_S = 900

# A child's peak memory starts at its parent's, so the parent is a bare interpreter and not this one.
METER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print(f"\\n[{time.perf_counter() - start}, {usage.ru_utime + usage.ru_stime}, {usage.ru_maxrss * 1024}]")
sys.exit(status != 0)
"""


class Failed(Exception):
    """A program failed, or gave a wrong result."""


@dataclass
class Usage:
    seconds: float
    cpu_seconds: float
    peak_bytes: int


def call(command: Command, timeout_s: float = TIMEOUT_S) -> str:
    """Returns standard output."""
    try:
        done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, errors="replace", timeout=timeout_s)
    except subprocess.TimeoutExpired:
        raise Failed(f"no answer within {timeout_s} s") from None
    if done.returncode:
        lines = done.stderr.strip().splitlines() or [f"exit status {done.returncode}"]
        raise Failed(next((line for line in lines if "error" in line.lower()), lines[-1])[:200])
    return done.stdout


def measure(command: Command) -> Usage:
    return Usage(*json.loads(call([sys.executable, "-I", "-S", "-c", METER, *command]).splitlines()[-1]))
