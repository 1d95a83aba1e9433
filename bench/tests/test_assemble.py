import contextlib
import io
import os
import tempfile
import unittest
from pathlib import Path
from unittest import mock

from bench import assemble
from bench.assemble import Kernel
from bench.process import Failed

PRODUCT, SORT = "k0_main_dispatch_0_matmul_4x4x4_f32", "k1_matmul_dispatch_1_sort_9_f32"

# A model's text is its one kernel's PTX, and that is in turn a shell script which plays ptxas.
TILERY = """#!/bin/sh
if [ "$1" = inspect ]; then echo '{"kernels": ["k"]}'; exit; fi
mkdir "${4#*=}"
if [ -s "$2" ]; then cp "$2" "${4#*=}/k.ptx"; fi
"""
PTXAS = '#!/bin/sh\n. "$3"\n'


def report(name, spilled):
    return f"""ptxas info    : 0 bytes gmem
ptxas info    : Compiling entry function '{name}' for 'sm_90'
ptxas info    : Function properties for {name}
    288 bytes stack frame, {spilled} bytes spill stores, {spilled} bytes spill loads
ptxas info    : Used 24 registers, used 0 barriers, 288 bytes cumulative stack size
"""


def assembled(ptxas_does):
    with tempfile.TemporaryDirectory() as folder:
        for name, text in {"tilery": TILERY, "ptxas": PTXAS, "model.mlir": ptxas_does}.items():
            Path(folder, name).write_text(text)
            Path(folder, name).chmod(0o755)
        with mock.patch.dict(os.environ, PTXAS=f"{folder}/ptxas"), contextlib.redirect_stdout(io.StringIO()) as out:
            status = assemble.main([folder, f"--tilery={folder}/tilery", "--target=sm_90"])
    return status, out.getvalue()


class Reports(unittest.TestCase):
    def test_each_kernel_has_its_figures(self):
        kernels = assemble.read_report(report(PRODUCT, 0) + report(SORT, 284))
        self.assertEqual(kernels, [Kernel(PRODUCT, 24, 288, 0), Kernel(SORT, 24, 288, 284)])

    def test_a_report_without_figures_is_no_pass(self):
        for text in ["", report(PRODUCT, 0).replace("spill", "other")]:
            with self.assertRaises(Failed):
                assemble.read_report(text)


class Verdicts(unittest.TestCase):
    def test_only_a_product_must_not_spill(self):
        for name, spilled, expected in [(PRODUCT, 0, 0), (PRODUCT, 4, 1), (SORT, 4, 0)]:
            status, printed = assembled(f'echo "{report(name, spilled)}" >&2')
            self.assertEqual(status, expected)
            self.assertEqual(f"{name}: 24 registers, 288 bytes of stack, 4 spilled" in printed, spilled > 0)

    def test_a_refusal_or_a_missing_kernel_fails(self):
        for does, message in [("echo bad >&2; exit 255", "k.ptx is refused: bad"), ("", "but 0 were dumped")]:
            status, printed = assembled(does)
            self.assertEqual(status, 1)
            self.assertIn(message, printed)
