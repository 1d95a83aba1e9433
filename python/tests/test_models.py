import os
from types import SimpleNamespace
from unittest import mock

import numpy as np
import onnx
from support import DIGITS, SEVEN, Case, functions

import tilery

SCALE = """
util.global private @factor = #flow.parameter.named<"model"::"factor"> : tensor<2xf32>
func.func @scale(%x: tensor<2xf32>) -> tensor<2xf32> {
  %factor = util.global.load @factor : tensor<2xf32>
  %0 = arith.mulf %x, %factor : tensor<2xf32>
  return %0 : tensor<2xf32>
}
"""
NEGATE = (
    "func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> { "
    "%0 = arith.negf %x : tensor<2xf32> return %0 : tensor<2xf32> }"
)


class Compiling(Case):
    def test_each_form_of_a_model_through_the_cache(self):
        cache = self.folder()
        self.enterContext(mock.patch.dict(os.environ, TILERY_CACHE_DIR=str(cache), TILERY_CACHE_SIZE="1000000000"))

        def entries():
            return {path: path.stat().st_ino for path in cache.rglob("*.vmfb")}

        self.assertEqual(tilery.compile(NEGATE, cache=False)([1, 2]).tolist(), [-1, -2])
        self.assertEqual(entries(), {})
        self.assert_seven(tilery.compile(DIGITS.read_bytes())(SEVEN))
        first = entries()
        self.assertEqual(len(first), 1)
        found = tilery.compile(onnx.load(DIGITS))
        self.assertEqual(entries(), first)
        self.assert_seven(found(image=SEVEN))
        self.assert_seven(tilery.load(bytes(found)).run({"image": SEVEN})["probabilities"])
        self.assertEqual(found.inputs, (("image", np.float32, ("batch", 8, 8)),))

    def test_a_jax_export_gets_only_the_leaves_that_it_kept(self):
        exported = SimpleNamespace(
            mlir_module=lambda: NEGATE,
            platforms=("cpu",),
            module_kept_var_idx=(1,),
            in_tree=SimpleNamespace(flatten_up_to=lambda tree: [*tree[0][0].values()]),
            out_tree=SimpleNamespace(num_leaves=1, unflatten=lambda leaves: {"y": leaves[0].tolist()}),
        )
        self.assertEqual(tilery.compile(exported)({"unused": 0, "x": [1, 2]}), {"y": [-1, -2]})

    def test_saving_with_exported_weights(self):
        module, weights = (self.folder() / name for name in ("digits.vmfb", "digits.safetensors"))
        model = tilery.compile(str(DIGITS), dims={"batch": 1}, export_parameters=weights, threads=1)
        self.assertEqual((model.inputs[0].shape, model.threads, model.device), ((1, 8, 8), 1, "cpu"))
        self.assert_seven(model(SEVEN))
        model.save(module)
        loaded = tilery.load(module, parameters=weights)
        loaded.save(module)
        self.assert_seven(loaded(SEVEN))
        with self.assertRaises(tilery.LoadError):
            tilery.load(module)
        with self.assertRaises(FileNotFoundError):
            model.save(module.parent / "missing/digits.vmfb")
        with self.assertRaisesRegex(ValueError, "which is an input"):
            tilery.compile(DIGITS, import_parameters=weights, export_parameters=weights)

    def test_arrays_as_parameters(self):
        factor = np.array([2, 3], ">f4")
        model = tilery.load(bytes(tilery.compile(SCALE)), parameters={"model": {"factor": factor}})
        factor[0] = 0
        self.assertEqual(model([1, 2]).tolist(), [2, 6])
        with self.assertWarnsRegex(UserWarning, "holds all its weights"):
            tilery.load(bytes(functions()), parameters={"factor": factor})

    def test_targets_and_devices(self):
        foreign = tilery.compile(NEGATE, target="riscv64")
        with self.assertRaisesRegex(tilery.LoadError, "riscv64"):
            foreign([1, 2])
        simulated = tilery.compile(NEGATE, device="cuda-sim")
        self.assertEqual(simulated([1, 2]).tolist(), [-1, -2])
        self.assertIn("sm_80", simulated.device)
        self.assertEqual(tilery.compile(NEGATE, native_code=False)([1, 2]).tolist(), [-1, -2])

    def test_limits(self):
        with self.assertRaises(tilery.LoadError):
            tilery.load(bytes(functions()), native_code=False)
        with self.assertRaisesRegex(tilery.RunError, "instructions"):
            tilery.load(bytes(functions()), max_instructions=10_000)["spin"](10**12)

    def test_state(self):
        model, path = functions().clone(), self.folder() / "state.safetensors"
        model["accumulate"]([1, 2])
        snapshot = model.snapshot()
        model["accumulate"]([1, 2])
        snapshot.arrays()["total"][0] = 9
        snapshot.save(path)
        model.restore(tilery.Snapshot.load(path))
        self.assertEqual(model["accumulate"]([0, 0]).tolist(), [1, 2])
        self.assertEqual(model.clone()["accumulate"]([0, 0]).tolist(), [0, 0])

    def test_inputs_kept_as_state(self):
        source = onnx.parser.parse_model("""<ir_version: 9, opset_import: ["" : 18]>
            grow (float[1] x, float[n] past) => (float[1] sum, float[m] present) {
                present = Concat<axis = 0>(past, x)
                sum = ReduceSum(present)
            }""")
        model = tilery.compile(source, state={"past": "present"})
        self.assertEqual([model([x]).item() for x in (1, 2, 4)], [1, 3, 7])
        self.assertIsNone(model["reset"]())
        self.assertEqual(model([5]).item(), 5)

    def test_errors(self):
        cases = [
            (FileNotFoundError, "missing.onnx", lambda: tilery.compile("missing.onnx")),
            (FileNotFoundError, "missing.vmfb", lambda: tilery.load("missing.vmfb")),
            (TypeError, "not a int", lambda: tilery.compile(3)),
            (TypeError, "no option 'thread'", lambda: tilery.compile(DIGITS, thread=2)),
            (ValueError, "from 1 to 255", lambda: tilery.compile(DIGITS, threads=0)),
            (tilery.CompileError, "truncated", lambda: tilery.compile(DIGITS.read_bytes()[:999])),
            (tilery.CompileError, "the model:1:", lambda: tilery.compile("func.func @f(\1")),
            (tilery.CompileError, "no input named 'x'", lambda: tilery.compile(DIGITS, shapes={"x": [None]})),
            (tilery.CompileError, "no optional pass", lambda: tilery.compile(DIGITS, enable_passes=["none"])),
            (tilery.CompileError, "no device 'abacus'", lambda: tilery.compile(DIGITS, device="abacus")),
            (tilery.LoadError, "model.onnx", lambda: tilery.load(DIGITS)),
            (KeyError, "it has subtract", lambda: functions()["none"]),
        ]
        for kind, message, call in cases:
            with self.subTest(message), self.assertRaisesRegex(kind, message):
                call()
