import queue
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
from support import Case

import tilery
import tilery.onnxruntime as ort
from tilery.onnxruntime.capi import onnxruntime_pybind11_state as errors

MODEL = onnx.parser.parse_model("""
    <ir_version: 9, opset_import: ["" : 18], producer_name: "tests", model_version: 3, metadata_props: ["names": "é"]>
    pick (float[rows, 2] table, int64[count] index) => (float[count, 2] picked, float[rows, 2] negated) {
        picked = Gather(table, index)
        negated = Neg(table)
    }""").SerializeToString()
TABLE = np.arange(6, dtype=np.float32).reshape(3, 2)
FEED = {"index": np.array([2, 0]), "table": TABLE}


class Sessions(Case):
    @classmethod
    def setUpClass(cls):
        options = ort.SessionOptions()
        options.intra_op_num_threads = 1
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_ALL
        cls.session = ort.InferenceSession(MODEL, options, providers=["CPUExecutionProvider"])

    def test_outputs_by_name(self):
        picked, negated = self.session.run(None, FEED)
        self.assert_same(picked, TABLE[[2, 0]])
        self.assert_same(negated, -TABLE)
        self.assert_same(self.session.run(["negated", "picked"], FEED)[0], -TABLE)
        self.assertEqual(len(self.session.run([], FEED)), 2)
        values = {name: ort.OrtValue.ortvalue_from_numpy(array) for name, array in FEED.items()}
        self.assert_same(self.session.run(["picked"], values)[0], picked)
        self.assert_same(self.session.run_with_ort_values(["picked"], values)[0].numpy(), picked)

    def test_what_the_model_says(self):
        ports = [(port.name, port.type, port.shape) for port in self.session.get_inputs()]
        self.assertEqual(ports, [("table", "tensor(float)", ["rows", 2]), ("index", "tensor(int64)", ["count"])])
        self.assertEqual(self.session.get_outputs()[0].shape, ["count", 2])
        meta = self.session.get_modelmeta()
        facts = (meta.producer_name, meta.graph_name, meta.version, meta.custom_metadata_map)
        self.assertEqual(facts, ("tests", "pick", 3, {"names": "é"}))

    def test_a_file_with_overrides_and_an_unknown_provider(self):
        path, options = self.folder() / "pick.onnx", ort.SessionOptions()
        path.write_bytes(MODEL)
        options.add_free_dimension_override_by_name("rows", 3)
        options.add_free_dimension_override_by_name("absent", 1)
        with self.assertWarnsRegex(UserWarning, "CoreMLExecutionProvider is not available"):
            session = ort.InferenceSession(path, options, [("CoreMLExecutionProvider", {}), "CPUExecutionProvider"])
        self.assertEqual((session.get_providers(), session.get_inputs()[0].shape), (["CPUExecutionProvider"], [3, 2]))

    def test_binding(self):
        binding, target = self.session.io_binding(), np.zeros((3, 2), np.float32)
        binding.bind_cpu_input("index", FEED["index"])
        binding.bind_input("table", "cpu", 0, onnx.TensorProto.FLOAT, TABLE.shape, TABLE.ctypes.data)
        binding.bind_output("picked")
        binding.bind_output("negated", "cpu", 0, np.float32, target.shape, target.ctypes.data)
        self.session.run_with_iobinding(binding)
        self.assert_same(target, -TABLE)
        self.assert_same(binding.copy_outputs_to_cpu()[0], TABLE[[2, 0]])

    def test_threads(self):
        def work(row):
            feed = {"table": TABLE, "index": np.full(row + 1, row)}
            return all((self.session.run(["picked"], feed)[0] == TABLE[row]).all() for _ in range(200))

        with ThreadPoolExecutor(3) as pool:
            self.assertTrue(all(pool.map(work, range(3))))
        answers = queue.Queue()
        self.session.run_async(["negated"], FEED, lambda *answer: answers.put(answer), "mine")
        results, data, message = answers.get(timeout=60)
        self.assertEqual((results[0].tolist(), data, message), ((-TABLE).tolist(), "mine", ""))

    def test_errors_belong_to_both_families(self):
        cases = [
            (errors.InvalidArgument, ValueError, lambda: self.session.run(None, {"table": TABLE})),
            (errors.InvalidArgument, tilery.InputError, lambda: self.session.run(["other"], FEED)),
            (errors.RuntimeException, tilery.RunError, lambda: self.session.run(None, FEED | {"index": [3]})),
            (errors.NoSuchFile, FileNotFoundError, lambda: ort.InferenceSession("missing.onnx")),
            (errors.InvalidProtobuf, tilery.CompileError, lambda: ort.InferenceSession(MODEL[:50])),
        ]
        for theirs, ours, call in cases:
            with self.subTest(theirs), self.assertRaises(theirs) as caught:
                call()
            self.assertIsInstance(caught.exception, ours)
