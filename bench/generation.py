"""Generates text with examples/generate and with ONNX Runtime, from one ONNX file."""

import json
import statistics
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from .case import Case
from .engines import Settings
from .exporting import token_ids
from .figures import median_ratio
from .models import SMOLLM2
from .process import Command, Failed, call
from .results import Record

STATE = "--state=past_key_values.*=present.*"
TOKENS = 64
CONTEXTS = [128, 1024]
MESSAGES = [
    "What is a compiler? Explain it to a child.",
    "Write a Python function that says whether a number is prime.",
    "Raconte-moi l'histoire d'un été à Noël, s'il te plaît.",
]

Prompt = list[int]
Generate = Callable[[list[Prompt]], list[Record]]


def replies(command: Command) -> list[Record]:
    return [json.loads(line) for line in call(command).splitlines()]


def from_ids(command: Command) -> Generate:
    return lambda prompts: replies([*command, *(" ".join(map(str, prompt)) for prompt in prompts)])


def check_same(ours: list[Record], theirs: list[Record]) -> None:
    for index, (got, want) in enumerate(zip(ours, theirs, strict=True)):
        if got["tokens"] != want["tokens"]:
            raise Failed(f"prompt {index} gives {got['tokens']}, but in ONNX Runtime {want['tokens']}")


def race(tilery: Generate, peer: Generate, prompts: list[Prompt], rounds: int) -> Record:
    """Tokens per second, by phase and by the prompt's length. In each round a reply to two tokens is the warm-up."""
    ours, theirs = [], []
    for _ in range(rounds):
        ours.append(tilery([prompts[0][:2], *prompts])[1:])
        theirs.append(peer([prompts[0][:2], *prompts])[1:])
        check_same(ours[-1], theirs[-1])

    def summary(index: int, speed: Callable[[Record], float]) -> Record:
        own, other = ([speed(taken[index]) for taken in engine] for engine in (ours, theirs))
        medians = {"tilery": statistics.median(own), "onnxruntime": statistics.median(other)}
        return {**medians, "ratio": median_ratio(own, other), "rounds": rounds}

    speeds: dict[str, Callable[[Record], float]] = {
        "decoding": lambda reply: reply["steps"] / reply["step_seconds"],
        "prompt": lambda reply: len(reply["prompt"]) / reply["prompt_seconds"],
    }
    return {
        phase: {str(len(prompt)): summary(index, speed) for index, prompt in enumerate(prompts)}
        for phase, speed in speeds.items()
    }


def compare(case: Case, program: Path, settings: Settings) -> Record:
    from huggingface_hub import hf_hub_download

    peer = from_ids([sys.executable, "-m", "bench.decoding", case.model, str(settings.threads), str(TOKENS)])
    with TemporaryDirectory() as scratch:
        module = Path(scratch) / "decoder.vmfb"
        call([settings.tilery, "compile", case.model, STATE, "-o", module])
        flags = [f"--threads={settings.threads}", f"--max-tokens={TOKENS}", "--ignore-end", "--forget", "--json"]
        example: Command = [program, module, hf_hub_download(SMOLLM2, "tokenizer.json"), *flags]
        chats = replies([*example, *MESSAGES])
        check_same(chats, peer([chat["prompt"] for chat in chats]))
        prompts = [token_ids(SMOLLM2, 1, length)[0].tolist() for length in CONTEXTS]
        speeds = race(from_ids([*example, "--ids"]), peer, prompts, settings.rounds)
    return {"same": {"tokens": TOKENS, "prompts": len(chats)}, **speeds}
