"""What the tests share. Each model is compiled once."""

import functools
import tempfile
import unittest
from pathlib import Path

import numpy as np

import tilery

ROOT = Path(__file__).resolve().parents[2]
DIGITS = ROOT / "examples/digits/model.onnx"
SEVEN, EXPECTED = np.load(DIGITS.with_name("seven.npy")), np.load(DIGITS.with_name("expected.npy"))


@functools.cache
def functions():
    return tilery.compile(Path(__file__).with_name("functions.mlir"))


class Case(unittest.TestCase):
    def folder(self):
        return Path(self.enterContext(tempfile.TemporaryDirectory(prefix="tilery é ")))

    def assert_same(self, got, want):
        np.testing.assert_array_equal(got, want, strict=True)

    def assert_seven(self, got):
        np.testing.assert_allclose(got, EXPECTED, atol=1e-5, strict=True)
