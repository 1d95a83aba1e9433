import random
import unittest

import onnx

from bench.alterations import alter_mlir, alter_onnx
from bench.altered import ERROR, RESULT, outcome
from bench.process import ROOT


class Altered(unittest.TestCase):
    def test_only_a_result_or_a_worded_error_is_no_fault(self):
        self.assertEqual(outcome(["true"], ROOT), RESULT)
        self.assertEqual(outcome(["sh", "-c", "echo 'error: no' >&2; exit 1"], ROOT), ERROR)
        for script in ["exit 1", "echo 'internal error: no' >&2; exit 1", "echo 'error: no' >&2; kill -SEGV $$"]:
            self.assertNotIn(outcome(["sh", "-c", script], ROOT), (RESULT, ERROR), script)

    def test_a_seed_fixes_its_copy_and_onnx_still_parses(self):
        model = (ROOT / "tests/cases/onnx/pads/model.onnx").read_bytes()
        text = (ROOT / "tests/cases/kernels/softmax/model.mlir").read_text()
        for alter, original in [(alter_mlir, text), (alter_onnx, model)]:
            copies = [alter(original, random.Random(seed)) for seed in range(20)]
            self.assertEqual(copies[7], alter(original, random.Random(7)))
            self.assertGreater(len(set(copies)), 10)
        for copy in copies:
            self.assertTrue(onnx.load_model_from_string(copy).graph.node)
