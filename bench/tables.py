"""Writes the results as Markdown, between the markers `<!-- NAME -->` and `<!-- end -->` of a page."""

import json
import re
import statistics
from collections.abc import Callable, Iterable

from .catalog import APPLICATIONS, EXTRA, PEERS, TITLES, ZOO
from .results import Record

MB = 1e6
NOT_MEASURED = "Not measured."


def table(header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] + ["--:"] * (len(header) - 1), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) if rows else NOT_MEASURED


def in_order(records: Record, models: Iterable[str]) -> Record:
    return {model: records[model] for model in models if model in records}


def threads_label(threads: str) -> str:
    return "1 thread" if threads == "1" else f"{threads} threads"


def by_threads(results: Record, part: str = "speed") -> list[tuple[str, Record]]:
    """Most threads first."""
    return sorted(results.get(part, {}).items(), key=lambda item: -int(item[0]))


def ratios(race: Record) -> dict[str, float]:
    if "ms" not in race["tilery"]:
        return {}
    return {peer: race[peer]["ratio"] for peer in PEERS if "ratio" in race.get(peer, {})}


def time_cell(race: Record, engine: str) -> str:
    if engine not in race:
        return "-"
    if "ms" not in race[engine]:
        return "fails"
    ratio = ratios(race).get(engine)
    return f"{race[engine]['ms']:.1f}" + (f" ({ratio:.2f}x)" if ratio else "")


def speed_table(threads: str, races: Record) -> str:
    peers = [peer for peer in PEERS if any(peer in race for race in races.values())]
    worst = {model: min(ratios(race).values()) for model, race in races.items() if ratios(race)}
    rows = [
        [TITLES[model], *(time_cell(race, engine) for engine in ["tilery", *peers])]
        + [f"**{worst[model]:.2f}x**" if model in worst else "-"]
        for model, race in races.items()
    ]
    if len(worst) == len(races) > 1:
        rows.append(
            ["Geometric mean", *[""] * (len(peers) + 1), f"**{statistics.geometric_mean(worst.values()):.2f}x**"]
        )
    return table([f"ms, {threads_label(threads)}", "Tilery", *map(PEERS.__getitem__, peers), "Against the best"], rows)


def speed(results: Record, models: Iterable[str]) -> str:
    chosen = [(threads, in_order(races, models)) for threads, races in by_threads(results)]
    return "\n\n".join(speed_table(threads, races) for threads, races in chosen if races) or NOT_MEASURED


def generation_table(threads: str, record: Record) -> str:
    titles = {"decoding": "Decoding after {:,} tokens", "prompt": "A prompt of {:,} tokens"}
    rows = [
        [title.format(int(length)), f"{race['tilery']:.1f}", f"{race['onnxruntime']:.1f}", f"**{race['ratio']:.2f}x**"]
        for phase, title in titles.items()
        for length, race in record[phase].items()
    ]
    same = "For each of {prompts} chat messages, all {tokens} tokens were ONNX Runtime's.".format(**record["same"])
    header = [f"Tokens per second, {threads_label(threads)}", "Tilery", "ONNX Runtime", "Ratio"]
    return f"{table(header, rows)}\n\n{same}"


def external_table(threads: str, records: Record) -> str:
    rows = [
        [TITLES[model], *(f"{ms:.1f}" for ms in record["ms"]), f"**{record['ratio']:.2f}x**"]
        + [f"{seconds:.2f}" for seconds in record["start_s"]]
        for model, record in in_order(records, TITLES).items()
    ]
    header = ["Embedded, ms", "External, ms", "Speed", "Start embedded, s", "Start external, s"]
    return table([threads_label(threads), *header], rows)


def for_each_thread_count(results: Record, part: str, write: Callable[[str, Record], str]) -> str:
    return "\n\n".join(write(threads, record) for threads, record in by_threads(results, part)) or NOT_MEASURED


def compiling(results: Record) -> str:
    rows, gains = [], []
    races = {model: race for _, some in reversed(by_threads(results)) for model, race in some.items()}
    for model, race in in_order(races, TITLES).items():
        ours, theirs = (race.get(engine, {}).get("compile_s") for engine in ("tilery", "iree"))
        if ours and theirs:
            gains.append(theirs / ours)
            rows.append([TITLES[model], f"{ours:.2f}", f"{theirs:.2f}", f"{gains[-1]:.1f}x"])
    if len(gains) > 1:
        rows.append(["Geometric mean", "", "", f"**{statistics.geometric_mean(gains):.1f}x**"])
    return table(["Seconds", "Tilery", "IREE", "Ratio"], rows)


def memory(results: Record) -> str:
    def cells(size: int, peak: int, limit: float) -> list[str]:
        return [f"{size / MB:.0f}", f"{peak / MB:.0f}" + (" (over)" if peak > limit else ""), f"{limit / MB:.0f}"]

    rows = [
        [TITLES[model]]
        + cells(used["model_bytes"], used["compile_bytes"], 2 * used["model_bytes"] + 400 * MB)
        + cells(used["module_bytes"], used["run_bytes"], used["module_bytes"] + 100 * MB)
        for model, used in in_order(results.get("memory", {}), TITLES).items()
    ]
    return table(["MB", "Model file", "Compiling", "Limit", "Module", "Running", "Limit"], rows)


def one_dispatch(results: Record) -> str:
    race = results.get("call", {})
    if "ratio" not in race.get("iree", {}):
        return NOT_MEASURED
    times = [f"{race[engine]['ms'] * 1e3:.2f}" for engine in ("tilery", "iree")]
    return table(["Microseconds", "Tilery", "IREE", "Ratio"], [["One call", *times, f"{race['iree']['ratio']:.1f}x"]])


def interpreter(results: Record) -> str:
    rows = [
        [program.replace("_", " ").capitalize(), *(f"{race[engine]['ms']:.1f}" for engine in ("tilery", "iree"))]
        + [f"{race['iree']['ratio']:.2f}x"]
        for program, race in results.get("interpreter", {}).items()
        if "ratio" in race["iree"] and "ms" in race["tilery"]
    ]
    return table(["Milliseconds", "Tilery", "IREE", "Ratio"], rows)


def reduction(results: Record) -> str:
    rows = [
        [program.replace("_", " ").capitalize(), *(f"{race[engine]['ms']:.2f}" for engine in ("one_thread", "tilery"))]
        + [f"{race['one_thread']['ratio']:.2f}x"]
        for program, race in results.get("reduction", {}).items()
        if "ratio" in race["one_thread"]
    ]
    return table(["Milliseconds", "1 thread", "2 threads", "Ratio"], rows)


def tuning(results: Record) -> str:
    titles = {model: TITLES[model] for model in ZOO} | {"poor": f"{TITLES['minilm']}, from a poor spec"}
    rows = [
        [titles[model], f"{race['budget_s']:.0f}", str(race["candidates"]), str(race["changed_kernels"])]
        + [
            f"{race['tilery']['ms']:.1f}",
            f"{race.get('start', {}).get('ratio', 1):.2f}",
            f"{race['tuned']['ratio']:.2f}",
        ]
        for model, race in in_order(results.get("tuning", {}), titles).items()
        if "ratio" in race["tuned"]
    ]
    times = ["Default, ms", "Start / default", "Tuned / default"]
    return table(["Model", "Budget, s", "Candidates", "Kernels changed", *times], rows)


def c_program(results: Record) -> str:
    race = results.get("c", {})
    if "ratio" not in race.get("c", {}):
        return NOT_MEASURED
    row = ["MiniLM, 128 tokens", f"{race['tilery']['ms']:.1f}", f"{race['c']['ms']:.1f}", f"{race['c']['ratio']:.2f}x"]
    return table(["Milliseconds", "Module", "C program", "Ratio"], [row])


def scaling(results: Record) -> str:
    rows = [
        [kind.capitalize(), " and ".join(map(str, chain["layers"]))]
        + [" and ".join(f"{seconds:.2f}" for seconds in chain["cpu_s"]), f"{chain['ratio']:.1f}x"]
        for kind, chain in results.get("scaling", {}).items()
    ]
    return table(["Chain", "Layers", "CPU seconds", "Ratio"], rows)


def setting(results: Record) -> str:
    dates = sorted(set(re.findall(r'"date": "(.*?)"', json.dumps(results))))
    if not dates:
        return NOT_MEASURED
    machine, when = results["machine"], f"on {dates[0]}" if len(dates) == 1 else f"from {dates[0]} to {dates[-1]}"
    cpu = ", ".join([machine["cpu"], *map(str.upper, machine["features"]), machine["system"]])
    versions = ", ".join(f"{PEERS.get(name, 'Tilery')} {version}" for name, version in results["versions"].items())
    return f"Measured {when}, with {machine['cores']} cores ({cpu}).\nVersions: {versions}."


def fill(page: str, results: Record) -> str:
    sections = {
        "setting": setting(results),
        "chart": "![Each engine's speed, as a share of Tilery's](performance.svg)" if "speed" in results else "",
        "zoo": speed(results, ZOO),
        "extra": speed(results, EXTRA),
        "applications": speed(results, APPLICATIONS),
        "generation": for_each_thread_count(results, "generation", generation_table),
        "external": for_each_thread_count(results, "external", external_table),
        "compiling": compiling(results),
        "scaling": scaling(results),
        "memory": memory(results),
        "call": one_dispatch(results),
        "interpreter": interpreter(results),
        "reduction": reduction(results),
        "c": c_program(results),
        "tuning": tuning(results),
    }
    marked = re.compile(r"<!-- (\w+) -->\n.*?<!-- end -->", re.DOTALL)
    return marked.sub(lambda found: f"<!-- {found[1]} -->\n{sections[found[1]]}\n<!-- end -->", page)
