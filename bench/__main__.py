"""Measures Tilery, stores the figures, and rewrites the tables and the chart from all that is stored."""

import argparse
import os
import subprocess
import sys
from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path

from . import c_program, chart, external, figures, generation, interpreter, reduction, results, tables, tuning
from .case import Case, is_written
from .catalog import GROUPS, PEERS, STORAGE, TITLES, ZOO, group_of
from .engines import Settings
from .process import ROOT, Failed
from .results import Record

PARTS = ["speed", "memory", "call", "scaling", "generation", "external", "interpreter", "reduction", "c", "tuning"]
CHAINS = {"transformer": 12, "elementwise": 150}


def some_of(known: Collection[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        names = [name for name in text.split(",") if name]
        for name in names:
            if name not in known:
                raise argparse.ArgumentTypeError(f"there is no '{name}'; there are: {', '.join(known)}")
        return names

    return parse


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def absolute(text: str) -> Path:
    return Path(text).expanduser().absolute()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("bench/run.sh", description=__doc__, epilog="Lists are joined by commas.")
    add = parser.add_argument
    add("--parts", type=some_of(PARTS), default=PARTS, help=f"of {', '.join(PARTS)}; with none, only rewrites the page")
    add("--models", type=some_of([*GROUPS, *TITLES]), default=list(GROUPS), help=f"of {', '.join([*GROUPS, *TITLES])}")
    add("--engines", type=some_of(["tilery", *PEERS]), help=f"of {', '.join(PEERS)}; by default IREE runs only the zoo")
    add("--threads", type=count, default=len(os.sched_getaffinity(0)), help="by default, one for each core")
    add("--rounds", type=count, default=7)
    add("--seconds", type=float, default=1.0, help="for which each engine is timed in each round")
    add("--budget", type=float, default=300.0, help="the seconds for which each model is tuned")
    add("--keep", type=absolute, metavar="DIR", help="keeps the tuner's report and spec for each model")
    add("--folder", type=absolute, default=ROOT / "target/bench", help="keeps the models, a folder for each group")
    add("--tilery", type=absolute, default=ROOT / "target/release/tilery", help="the program")
    add("--generate", type=absolute, help="the program of examples/generate; by default beside --tilery")
    add("--results", type=absolute, default=ROOT / "bench/results.json")
    add("--page", type=absolute, default=ROOT / "docs/performance.md", help="the chart goes beside it")
    arguments = parser.parse_args()
    arguments.generate = arguments.generate or arguments.tilery.with_name("generate")
    if arguments.parts and not os.access(arguments.tilery, os.X_OK):
        parser.error(f"there is no program at {arguments.tilery}; run `cargo build --release`")
    if "generation" in arguments.parts and not os.access(arguments.generate, os.X_OK):
        parser.error(f"there is no program at {arguments.generate}; run `cargo build --release -p generate`")
    if not arguments.page.is_file():
        parser.error(f"there is no page at {arguments.page}")
    return arguments


def case_of(model: str, root: Path) -> Case:
    folder = root / group_of(model) / model
    # In a process of its own, so that PyTorch's threads and memory are gone before anything is timed.
    writer = [sys.executable, "-m", "bench.models", str(root), model]
    if not is_written(folder) and subprocess.run(writer, cwd=ROOT).returncode:
        raise Failed("the model could not be written")
    return Case(folder)


def jobs(arguments: argparse.Namespace) -> Iterator[tuple[list[str], Callable[[], Record]]]:
    """Each measurement, and its place in the results."""
    settings = Settings(arguments.tilery, arguments.threads, arguments.rounds, arguments.seconds)

    def speed(model: str) -> Record:
        usual = [peer for peer in PEERS if peer != "iree" or group_of(model) == "zoo"]
        peers = usual if arguments.engines is None else [peer for peer in PEERS if peer in arguments.engines]
        return figures.speed(case_of(model, arguments.folder), peers, settings)

    def memory(model: str) -> Record:
        return figures.memory(case_of(model, arguments.folder), settings)

    def weights(model: str) -> Record:
        return external.measure_both(case_of(model, arguments.folder), STORAGE.get(model, "original"), settings)

    def text() -> Record:
        return generation.compare(case_of("smollm2-decode", arguments.folder), arguments.generate, settings)

    def from_c() -> Record:
        return c_program.compare(case_of("minilm", arguments.folder), settings)

    def tuned(model: str, start: Path | None) -> Record:
        keep = arguments.keep / (f"{model}-poor" if start else model) if arguments.keep else None
        return tuning.compare(case_of(model, arguments.folder), start, arguments.budget, settings, keep)

    for model in TITLES:
        if {model, group_of(model)} & set(arguments.models):
            yield ["speed", str(settings.threads), model], partial(speed, model)
            yield ["memory", model], partial(memory, model)
            if model in ZOO:
                yield ["external", str(settings.threads), model], partial(weights, model)
                yield ["tuning", model], partial(tuned, model, None)
            if model == tuning.POOR_MODEL:
                yield ["tuning", "poor"], partial(tuned, model, tuning.POOR_SPEC)
    yield ["generation", str(settings.threads)], text
    yield ["c"], from_c
    yield ["call"], partial(figures.one_dispatch, settings)
    for program in interpreter.PROGRAMS:
        yield ["interpreter", program], partial(interpreter.compare, program, settings)
    for program in reduction.PROGRAMS:
        yield ["reduction", program], partial(reduction.compare, program, settings)
    for kind, layers in CHAINS.items():
        yield ["scaling", kind], partial(figures.scaling, kind, layers, settings)


def publish(stored: Record, page: Path) -> None:
    results.write_whole(page, tables.fill(page.read_text(), stored))
    if "speed" in stored:
        results.write_whole(page.with_name("performance.svg"), chart.draw(stored))


def main() -> int:
    arguments, failures = parse_arguments(), 0
    stored = results.load(arguments.results)
    if arguments.parts:
        stored = results.for_this_machine(stored, arguments.tilery)
    for keys, measure in jobs(arguments):
        if keys[0] not in arguments.parts:
            continue
        print(" ".join(keys), flush=True)
        try:
            record = measure()
        except Failed as failure:
            print(f"  {failure}", file=sys.stderr)
            failures += 1
            continue
        print(f"  {results.rounded(record)}", flush=True)
        failures += any("failed" in record.get(ours, {}) for ours in ("tilery", "c", "tuned", "start"))
        results.store(stored, keys, record)
        results.save(stored, arguments.results)
    publish(stored, arguments.page)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
