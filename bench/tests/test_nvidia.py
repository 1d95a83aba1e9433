import contextlib
import io
import json
import math
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

from bench import nvidia
from bench.nvidia import Failed, Outcome, Times


class ScriptedTilery(nvidia.Tilery):
    """Notes its turns. The device `cuda` computes a wrong result, and `hip-sim` fails when it is timed."""

    def __init__(self, turns):
        super().__init__("tilery", "sm_80", Path("modules"), False, math.inf)
        self.turns = turns

    def call(self, command, *words, stdin=""):
        flags = dict(str(word).partition("=")[::2] for word in words)
        if command == "run":
            Path(flags["--output"][1:]).write_text("0.5" if flags["--device"] == "cuda" else "0")
        if command != "bench":
            return ""
        self.turns.append(flags["--device"])
        if flags["--device"] == "hip-sim":
            raise Failed("the device is lost")
        return json.dumps({"median_ms": 5, "dispatches": [{"median_ms": 1}, {"median_ms": 2}]})


class ScriptedTrial:
    case = nvidia.matmul("f16", 8)

    def __init__(self, turns):
        self.turns = turns

    def write_data(self, folder):
        return []

    def kernels(self):
        return None

    def error(self, result):
        return 0.0

    def error_of_file(self, path):
        return float(path.read_text())

    def time(self, seconds):
        self.turns.append("pytorch")
        return Times(6, 10)


class Races(unittest.TestCase):
    def test_rounds_go_in_turn_and_leave_out_what_is_wrong_or_failed(self):
        turns = []
        outcomes = nvidia.race(ScriptedTilery(turns), ScriptedTrial(turns), ["cuda", "hip-sim", "vulkan"], 2, 0.1)
        self.assertEqual(turns, ["pytorch", "hip-sim", "vulkan", "pytorch", "vulkan"])
        self.assertEqual(outcomes["vulkan"], Outcome(0, [Times(3, 5)] * 2))
        self.assertEqual(outcomes["cuda"], Outcome(0.5, [], "WRONG: the error is 0.5, and the tolerance 0.00098"))
        self.assertEqual(outcomes["hip-sim"].failure, "the device is lost")

    def test_nan_is_wrong_and_integers_must_be_exact(self):
        for error, case in [(math.nan, nvidia.matmul("f32", 8)), (1e-9, nvidia.matmul("i8", 8))]:
            with self.assertRaisesRegex(Failed, "WRONG"):
                Outcome().judge(error, case.tolerance)

    def test_speeds_are_taken_within_rounds(self):
        ours = Outcome(0, [Times(1, 4), Times(2, 4), Times(10, 4)])
        theirs = Outcome(0, [Times(3, 2), Times(2, 2), Times(30, 2)])
        cells = nvidia.row(nvidia.matmul("f16", 1000), "cuda", ours, theirs).split()
        self.assertEqual(cells[4:], ["2.0000", "3.00x", "1.000", "4.000", "0.50x"])

    def test_speeds_are_compared_only_on_the_same_hardware(self):
        def is_compared(name, gpu, simulated=False):
            return nvidia.is_same_hardware({"name": name, "simulated": simulated}, gpu)

        self.assertTrue(is_compared("NVIDIA A100", "NVIDIA A100"))
        self.assertTrue(is_compared("llvmpipe (LLVM 15)", None))
        self.assertFalse(is_compared("llvmpipe (LLVM 15)", "NVIDIA A100"))
        self.assertFalse(is_compared("NVIDIA A100", None))
        self.assertFalse(is_compared("NVIDIA A100", "NVIDIA A100", simulated=True))


class Programs(unittest.TestCase):
    def test_operations_are_counted(self):
        self.assertEqual(nvidia.matmul("f16", 4096).program.flops, 2 * 4096**3)
        block = nvidia.transformer_block("f16", batch=2, tokens=16, width=64, heads=2)
        self.assertEqual(block.program.flops, 2 * (24 * 16 * 64**2 + 4 * 16**2 * 64))

    def test_weights_are_parameters_in_a_safetensors_file(self):
        case = nvidia.layer_norm("f16", 2)
        self.assertIn('#flow.parameter.named<"weight1"> : tensor<2xf16>', case.source)
        file = nvidia.safetensors(case.program.weights, [b"abcd", b"efgh"])
        start = 8 + int.from_bytes(file[:8], "little")
        self.assertEqual(json.loads(file[8:start])["weight1"], {"dtype": "F16", "shape": [2], "data_offsets": [4, 8]})
        self.assertEqual(file[start:], b"abcdefgh")

    def test_a_saved_module_serves_only_its_own_sizes_and_target(self):
        case = nvidia.softmax(8)
        with tempfile.TemporaryDirectory() as folder:
            saved = Path(folder, nvidia.module_name(case, "sm_80"))
            saved.touch()
            tilery = nvidia.Tilery("tilery", "sm_80", Path(folder), True, math.inf)
            self.assertEqual(tilery.module(case, "cuda://1"), saved)
            for other, device in [(nvidia.softmax(16), "cuda"), (case, "vulkan")]:
                with self.assertRaisesRegex(Failed, "is missing"):
                    tilery.module(other, device)


class CommandLine(unittest.TestCase):
    def test_a_copy_of_the_file_saves_modules_without_any_package(self):
        with tempfile.TemporaryDirectory() as folder:
            compiler = Path(folder, "tilery")
            compiler.write_text('#!/bin/sh\ncat > "$5"\n')
            compiler.chmod(0o755)
            flags = [f"--tilery={compiler}", f"--save-modules={folder}/modules", "--only=softmax"]
            script = shutil.copy(nvidia.__file__, folder)
            subprocess.run([sys.executable, "-I", "-S", script, *flags], check=True, capture_output=True)
            saved = sorted(Path(folder, "modules").iterdir())
            names = [path.name.rsplit(".", 2)[0] for path in saved]
            self.assertEqual(names, ["probe.sm_80", "probe.vulkan", "softmax-f32.sm_80", "softmax-f32.vulkan"])
            self.assertEqual(saved[-1].read_text(), nvidia.softmax(4096).source)

    def test_mistakes_are_explained(self):
        for flag, message in [("--tilery=/nowhere", "name it with --tilery"), ("--only=fft", "softmax-f32")]:
            with contextlib.redirect_stderr(io.StringIO()) as errors:
                self.assertEqual(nvidia.main([flag]), 1)
            self.assertIn(message, errors.getvalue())

    def test_nothing_starts_after_the_time_limit(self):
        with self.assertRaisesRegex(Failed, "--time-limit"):
            nvidia.Tilery("tilery", "sm_80", Path(), False, time.monotonic()).call("--version")
