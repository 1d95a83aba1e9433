import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from bench import chart, generation, results, tables
from bench.case import difference
from bench.engines import Ready
from bench.figures import race
from bench.process import ROOT, Failed, measure


def scripted(**times):
    def get_ready(engine):
        if engine not in times:
            raise Failed("refused")
        return Ready(iter(times[engine]).__next__)

    return get_ready


def stored(**races):
    figures = {
        "machine": {"cpu": "Test", "features": [], "cores": 2, "system": "Linux"},
        "versions": {"tilery": "1"},
    }
    for model, record in races.items():
        results.store(figures, ["speed", "2", model], record)
    return figures


class Races(unittest.TestCase):
    def test_ratios_are_taken_within_rounds(self):
        record = race(["tilery", "openvino"], scripted(tilery=[1, 2, 10], openvino=[3, 2, 30]), 3)
        self.assertEqual(record["openvino"], {"ms": 3, "ratio": 3, "rounds": 3})

    def test_an_engine_that_fails_gets_no_time(self):
        record = race(["tilery", "iree"], scripted(tilery=[1, 2]), 2)
        self.assertEqual(record["iree"], {"failed": True})

    def test_wrong_results_are_told_from_right_ones(self):
        want = np.array([1, 2, 3], dtype=np.float32)
        self.assertIsNone(difference(want * 1.0005, want, None))
        for wrong in (want * 1.01, want[:2], want * np.nan):
            self.assertIsNotNone(difference(wrong, want, None))
        self.assertIsNotNone(difference(want * 2, want, 0.99))

    def test_peak_memory_is_the_programs_own(self):
        held = b"x" * 200_000_000
        usage = measure([sys.executable, "-c", "held = b'x' * 50_000_000"])
        self.assertTrue(50_000_000 < usage.peak_bytes < len(held))
        self.assertRaises(Failed, measure, [sys.executable, "-c", "exit(3)"])


class Generation(unittest.TestCase):
    PROMPTS = [[1] * 4, [2] * 1000]

    @staticmethod
    def engine(seconds, token=7):
        rounds = iter(seconds)

        def generate(prompts):
            taken = next(rounds)
            times = {"prompt_seconds": taken, "step_seconds": 2 * taken}
            return [{"prompt": prompt, "tokens": [token] * 11, "steps": 10, **times} for prompt in prompts]

        return generate

    def test_speeds_are_tokens_per_second_and_compared_within_rounds(self):
        record = generation.race(self.engine([1, 2, 10]), self.engine([3, 2, 30]), self.PROMPTS, 3)
        figures = {}
        results.store(figures, ["generation", "2"], {"same": {"tokens": 11, "prompts": 3}, **record})
        page = tables.for_each_thread_count(figures, "generation", tables.generation_table)
        self.assertIn("| Decoding after 4 tokens | 2.5 | 1.7 | **3.00x** |", page)
        self.assertIn("| A prompt of 1,000 tokens | 500.0 | 333.3 | **3.00x** |", page)

    def test_other_tokens_get_no_speed(self):
        self.assertRaises(Failed, generation.race, self.engine([1]), self.engine([1], token=8), self.PROMPTS, 1)


class Reports(unittest.TestCase):
    LOSS = {"tilery": {"ms": 10.0}, "onnxruntime": {"ms": 5.0, "ratio": 0.5}, "iree": {"failed": True}}

    def test_the_page_shows_losses_and_failures(self):
        page = tables.fill("kept\n<!-- zoo -->\nold\n<!-- end -->", stored(minilm=self.LOSS))
        self.assertIn("| 10.0 | 5.0 (0.50x) | fails | **0.50x** |", page)
        self.assertTrue(page.startswith("kept\n") and "old" not in page)

    def test_a_partial_race_keeps_the_other_engines(self):
        figures = stored(minilm=self.LOSS)
        results.store(figures, ["speed", "2", "minilm"], {"tilery": {"ms": 9.0}, "iree": {"ms": 18.0, "ratio": 2.0}})
        with tempfile.TemporaryDirectory() as folder:
            results.save(figures, Path(folder) / "results.json")
            loaded = results.load(Path(folder) / "results.json")
        self.assertEqual(tables.ratios(loaded["speed"]["2"]["minilm"]), {"onnxruntime": 0.5, "iree": 2.0})

    def test_a_peer_that_is_twice_as_fast_has_a_bar_twice_as_long(self):
        *_, ours, theirs = ElementTree.fromstring(chart.draw(stored(minilm=self.LOSS))).findall("{*}rect")
        self.assertAlmostEqual(int(theirs.get("width")), 2 * int(ours.get("width")), delta=1)

    def test_the_page_holds_the_stored_figures(self):
        page = (ROOT / "docs/performance.md").read_text()
        self.assertEqual(page, tables.fill(page, results.load(ROOT / "bench/results.json")))
