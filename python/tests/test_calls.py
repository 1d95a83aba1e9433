import gc
import os
import sys
import threading
import time
import warnings
from collections import UserDict
from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
from support import Case, functions

import tilery
from tilery import _arrays

A = np.arange(12, dtype=np.float32).reshape(4, 3)
B = np.full((4, 3), 0.5, np.float32)


class Foreign:
    """An array of another library."""

    def __init__(self, array):
        self.exporter = tilery.to_dlpack(array)

    def __dlpack__(self, **options):
        return self.exporter.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.exporter.__dlpack_device__()


class OldForeign(Foreign):
    def __dlpack__(self, stream=None):
        return self.exporter.__dlpack__()


class Calls(Case):
    def setUp(self):
        self.model = functions()
        self.subtract = self.model["subtract"]

    def test_by_position_and_by_name(self):
        for got in (self.subtract(A, B), self.subtract(A, b=B), self.subtract(b=B, a=A)):
            self.assert_same(got, A - B)
        self.assert_same(self.subtract.run(UserDict(b=B, a=A))["difference"], A - B)
        self.assertEqual(self.subtract.inputs[1], ("b", np.float32, (None, 3)))

    def test_any_layout(self):
        unaligned = np.frombuffer(b"\0" + A.tobytes(), np.float32, offset=1).reshape(4, 3)
        wide = np.arange(48, dtype=np.float32).reshape(8, 6)
        layouts = [np.asfortranarray(A), A[::-1], wide[::2, 1::2], A.astype(">f4"), np.broadcast_to(A[1], (4, 3))]
        for array in [*layouts, unaligned, A.view(np.recarray), memoryview(A), A.tolist()]:
            self.assert_same(self.subtract(array, B), np.asarray(array, np.float32) - B)
        self.assert_same(self.subtract(A[:0], B[:0]), A[:0])

    def test_booleans_and_narrow_floats(self):
        flags, numbers = np.array([True, False, True, False]), np.array([1.5, -2, 3, 0.25])
        half, brain = numbers.astype(np.float16), numbers.astype(ml_dtypes.bfloat16)
        for wrap in (np.asarray, Foreign, OldForeign, np.ndarray.tolist):
            results = self.model["select"](wrap(flags), wrap(half), wrap(brain))
            for got, want in zip(results, (~flags, half * 2, np.where(flags, brain * brain, brain)), strict=True):
                self.assert_same(got, want)

    def test_every_dtype_is_the_element_type_of_its_name(self):
        names = [name for name in _arrays._ELEMENTS if "complex" not in name]
        spelled = {name: _arrays._ELEMENTS[name].replace("si", "i") for name in names}
        program = "".join(
            f"func.func @of_{name}(%x: tensor<2x{element}>) -> (tensor<2x{element}>, tensor<2xf64>) {{\n"
            f"  %0 = stablehlo.convert %x : (tensor<2x{element}>) -> tensor<2xf64>\n"
            f"  return %x, %0 : tensor<2x{element}>, tensor<2xf64>\n}}\n"
            for name, element in spelled.items()
        )
        model = tilery.compile(program, target="vmvx")
        for name in names:
            with self.subTest(name):
                is_signed = name.startswith(("int", "float", "bfloat")) and "e8m0" not in name
                array = np.array([1, -2 if is_signed else 2]).astype(_arrays.named(name))
                same, wide = model[f"of_{name}"](array)
                self.assertEqual((same.dtype, same.tolist()), (array.dtype, array.tolist()))
                self.assert_same(wide, array.astype(np.float64))

    def test_dlpack_shares_memory_both_ways(self):
        for dtype in (np.float32, ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn):
            array = A.astype(dtype)
            borrowed = _arrays.dense(Foreign(array), "it", None)
            self.assertEqual((borrowed.dtype, borrowed.ctypes.data), (array.dtype, array.ctypes.data))
        self.assert_same(self.subtract(Foreign(A.T.copy().T), B), A - B)
        result = self.subtract(A, B)
        self.assertFalse(result.flags.owndata)
        self.assertTrue(np.shares_memory(np.from_dlpack(tilery.to_dlpack(result)), result))

    def test_results_are_the_callers_own(self):
        model, given = self.model.clone(), np.arange(3)
        count = sys.getrefcount(given)
        first, second, constant = model["aliases"](given)
        first[0] = constant[0] = 9
        self.assertEqual(sys.getrefcount(given), count)
        self.assertEqual((given[0], second[0], model["aliases"](given)[2][0]), (0, 0, 1))
        model["accumulate"]([1, 2])[0] = 100
        total = model["accumulate"]([1, 2])
        model["accumulate"]([1, 2])
        del model
        gc.collect()
        self.assertEqual(total.tolist(), [2, 4])

    def test_scalars(self):
        *numbers, tensor = self.model["scalars"](-7, np.int64(2**40), 0.1, 1.5)
        self.assertEqual(numbers, [-7, 2**40, 0.1])
        self.assert_same(tensor, np.array(1.5, np.float32))

    def test_inputs_that_do_not_fit(self):
        calls = {
            "'b' is missing": lambda: self.subtract(A),
            "too many": lambda: self.subtract(A, B, B),
            "no input 'c'": lambda: self.subtract(A, c=B),
            "'a' is given twice": lambda: self.subtract(A, B, a=A),
            "but it is 4x3xf64": lambda: self.subtract(A.astype(float), B),
            "but it is 3x4xf32": lambda: self.subtract(A.T, B),
            "it is a str": lambda: self.subtract("text", B),
            "it is a NoneType": lambda: self.subtract(None, B),
            "cannot be read as an array": lambda: self.subtract([[1], [2, 3]], B),
            "do not fit int64": lambda: self.model["aliases"]([1.5]),
            "'input0' cannot be read": lambda: self.model["aliases"]([2**63]),
            "must be a scalar i32": lambda: self.model["scalars"](2**32, 0, 0, 0),
            "must be a mapping": lambda: self.subtract.run([A, B]),
            "no output 'sum'": lambda: self.subtract.fetch({"a": A, "b": B}, ["sum"]),
            "no function 'main'": lambda: self.model(A),
        }
        for message, call in calls.items():
            with self.subTest(message), self.assertRaisesRegex(tilery.InputError, message):
                call()

    def test_a_failed_call_leaves_the_model_usable(self):
        with self.assertRaisesRegex(tilery.RunError, "subtract failed"):
            self.subtract(A, B[:2])
        self.assert_same(self.subtract(A, B), A - B)

    def test_four_threads_with_changing_shapes(self):
        model = self.model.clone()

        def work(seed):
            random = np.random.default_rng(seed)
            for rows in random.integers(0, 40, 300):
                a, b = random.random((2, rows, 3), np.float32)
                self.assertTrue(np.array_equal(model["subtract"](a, b), a - b))
                model["accumulate"]([1, 0])

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(4)))
        self.assertEqual(model["accumulate"]([0, 0]).tolist(), [1200, 0])

    def test_other_threads_run_during_a_call(self):
        # With this interval, the other thread gets to run only if the call lets go.
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1000)
        spin, gate, seen = self.model["spin"], threading.Event(), []
        spin(1)
        other = threading.Thread(target=lambda: seen.append(gate.wait()))
        other.start()
        gate.set()
        deadline = time.monotonic() + 60
        while not seen and time.monotonic() < deadline:
            spin(100_000)
        self.assertEqual(seen, [True])
        other.join()

    def test_a_forked_child_calls_and_drops_a_model(self):
        model, rows = tilery.load(bytes(self.model), threads=2), np.ones((100_000, 3), np.float32)
        with warnings.catch_warnings(action="ignore"):
            child = os.fork()
        if not child:
            status = 1
            try:
                status = int(model["subtract"](rows, rows).any())
                del model
            finally:
                os._exit(status)
        self.assertEqual(os.waitpid(child, 0)[1], 0)
