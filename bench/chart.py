"""Draws each engine's speed on each model, as a share of Tilery's, in SVG."""

import math
from html import escape

from .catalog import PEERS, TITLES
from .results import Record
from .tables import by_threads, in_order, ratios, threads_label

COLOURS = {"tilery": "#0072b2", "onnxruntime": "#e69f00", "openvino": "#009e73", "iree": "#999999"}
WIDTH, LEFT, RIGHT, TOP, BAR, GAP = 830, 235, 80, 72, 12, 12
TICK = 0.25


def text(x: float, y: float, words: str, anchor: str = "start", size: int = 12) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" font-size="{size}">{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.0f}" height="{height:.0f}" fill="{colour}"/>'


def draw(results: Record) -> str:
    """Shows the races with the most threads."""
    threads, races = by_threads(results)[0]
    speeds = {
        model: {"tilery": 1.0} | {peer: 1 / ratio for peer, ratio in ratios(race).items()}
        for model, race in in_order(races, TITLES).items()
        if ratios(race)
    }
    ticks = math.ceil(max((max(some.values()) for some in speeds.values()), default=1) / TICK)
    unit, y, bars = (WIDTH - LEFT - RIGHT) / (ticks * TICK), TOP + GAP / 2, []
    for model, some in speeds.items():
        bars.append(text(LEFT - 8, y + len(some) * BAR / 2 + 3, TITLES[model], "end"))
        for engine, speed in some.items():
            bars.append(box(LEFT, y, speed * unit, BAR - 1, COLOURS[engine]))
            bars.append(text(LEFT + speed * unit + 5, y + BAR - 3, f"{races[model][engine]['ms']:.1f} ms", size=10))
            y += BAR
        y += GAP

    frame = [box(0, 0, WIDTH, y + 28, "#ffffff")]
    frame.append(text(16, 26, f"Speed as a share of Tilery's, {threads_label(threads)}: longer is faster", size=15))
    for index, (engine, colour) in enumerate(COLOURS.items()):
        x = LEFT + 130.0 * index
        frame += [box(x, 46, BAR, BAR, colour), text(x + BAR + 6, 56, PEERS.get(engine, "Tilery"))]
    for tick in range(0, ticks + 1, math.ceil(ticks / 10)):
        x = LEFT + tick * TICK * unit
        frame += [box(x, TOP, 1, y - TOP, "#e4e4e4"), text(x, y + 16, f"{tick * TICK:.0%}", "middle", 11)]
    size = f'width="{WIDTH}" height="{y + 28:.0f}" viewBox="0 0 {WIDTH} {y + 28:.0f}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" fill="#222222">'
    return "\n".join([opening, *frame, *bars, "</svg>\n"])
