"""Compares Tilery with ONNX Runtime, OpenVINO and IREE. docs/performance.md has the method and the results."""

import os

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
# A module from the cache must never be timed as a compilation.
os.environ["TILERY_CACHE_SIZE"] = "0"
