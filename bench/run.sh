#!/usr/bin/env bash
# Builds Tilery, installs its peers, writes the models and takes the figures of docs/performance.md. See --help.
#
# Needs Linux, Rust, and Python 3.11 or newer with venv. Set PYTHON to an interpreter that has the packages already,
# and TILERY to a program that is built already, with the example `generate` beside it.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
venv=$root/target/bench/venv

if [ -z "${PYTHON:-}" ] && ! cmp -s "$root/bench/requirements.txt" "$venv/installed.txt"; then
    python3 -m venv --clear "$venv"
    "$venv/bin/pip" install --disable-pip-version-check -r "$root/bench/requirements.txt"
    # Without its dependencies, since one of them sends telemetry.
    "$venv/bin/pip" install --disable-pip-version-check --no-deps openvino==2026.5.1
    cp "$root/bench/requirements.txt" "$venv/installed.txt"
fi
if [ -z "${TILERY:-}" ]; then
    (cd "$root" && cargo build --locked --release -p tilery -p generate --target-dir target)
fi
PYTHONPATH=$root exec "${PYTHON:-$venv/bin/python}" -m bench --tilery="${TILERY:-$root/target/release/tilery}" "$@"
