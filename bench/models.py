"""Writes a model as a case. Usage: python -m bench.models FOLDER NAME...

Each function puts model.onnx into its folder and returns the inputs. PyTorch is imported only where it is needed.
"""

import json
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from . import applications
from .case import Array, is_written, write_expected
from .catalog import group_of
from .exporting import from_hub, from_torch, normal, token_ids

MINILM = "Xenova/all-MiniLM-L6-v2"
SMOLLM2 = "HuggingFaceTB/SmolLM2-135M-Instruct"


def from_case(name: str, folder: Path) -> Path:
    """Links to the model file of another case, and returns that case's folder."""
    other = write(folder.parents[1], name)
    (folder / "model.onnx").unlink(missing_ok=True)
    (folder / "model.onnx").symlink_to(os.path.relpath(other / "model.onnx", folder))
    return other


def minilm_inputs(batch: int, length: int) -> list[Array]:
    ids = token_ids(MINILM, batch, length)
    return [ids, np.ones_like(ids), np.zeros_like(ids)]


def minilm(folder: Path) -> list[Array]:
    from_hub(MINILM, "onnx/model.onnx", folder)
    return minilm_inputs(1, 128)


def minilm_int8(folder: Path) -> list[Array]:
    # Dynamic quantisation turns last-bit differences into whole steps, so single elements may differ.
    (folder / "case.json").write_text(json.dumps({"min_cosine": 0.99}))
    from_hub(MINILM, "onnx/model_quantized.onnx", folder)
    return minilm_inputs(1, 128)


def minilm_at(batch: int, length: int, folder: Path) -> list[Array]:
    from_case("minilm", folder)
    return minilm_inputs(batch, length)


def resnet50(folder: Path) -> list[Array]:
    import timm

    model = timm.create_model("resnet50.a1_in1k", pretrained=True)
    return from_torch(model, lambda m, x: m(x), [normal(1, 3, 224, 224)], folder)


def vit_base(folder: Path) -> list[Array]:
    from transformers import AutoModelForImageClassification

    model = AutoModelForImageClassification.from_pretrained("google/vit-base-patch16-224")
    return from_torch(model, lambda m, x: m(x).logits, [normal(1, 3, 224, 224)], folder)


def whisper_encoder(folder: Path) -> list[Array]:
    from transformers import AutoModel

    model = AutoModel.from_pretrained("openai/whisper-tiny").encoder
    return from_torch(model, lambda m, x: m(x).last_hidden_state, [normal(1, 80, 3000)], folder)


def smollm2_decode(folder: Path, past: int = 127) -> list[Array]:
    """One step of text generation, with the key/value cache as inputs and outputs of dynamic length."""
    import torch
    from transformers import AutoModelForCausalLM, DynamicCache

    def flat(cache: Any) -> list[Any]:
        return [tensor for layer in cache.layers for tensor in (layer.keys, layer.values)]

    def step(model: Any, ids: Any, *earlier: Any) -> tuple[Any, ...]:
        cache = DynamicCache()
        for layer in range(len(earlier) // 2):
            cache.update(earlier[2 * layer], earlier[2 * layer + 1], layer)
        out = model(input_ids=ids, past_key_values=cache, use_cache=True)
        return (out.logits, *flat(out.past_key_values))

    model = AutoModelForCausalLM.from_pretrained(SMOLLM2, dtype=torch.float32).eval()
    ids = token_ids(SMOLLM2, 1, past + 2)
    with torch.no_grad():
        prompt = model(torch.from_numpy(ids[:, :past]), use_cache=True)
    cache = [tensor.contiguous().numpy() for tensor in flat(prompt.past_key_values)]
    slots = [f"{layer}.{part}" for layer in range(len(cache) // 2) for part in ("key", "value")]
    new, old = torch.export.Dim("sequence"), torch.export.Dim("past")
    # The exporter would take a length of one for a constant.
    from_torch(
        model,
        step,
        [ids[:, past:].copy(), *cache],
        folder,
        input_names=["input_ids", *(f"past_key_values.{slot}" for slot in slots)],
        output_names=["logits", *(f"present.{slot}" for slot in slots)],
        dynamic_shapes=(({1: new}, *({2: old} for _ in cache)),),
    )
    return [ids[:, past : past + 1].copy(), *cache]


def smollm2_prompt(folder: Path) -> list[Array]:
    decode = from_case("smollm2-decode", folder)
    empty = np.load(decode / "input_1.npy")[:, :, :0]
    return [token_ids(SMOLLM2, 1, 128), *[empty] * (len(list(decode.glob("input_*.npy"))) - 1)]


def distilgpt2(folder: Path) -> list[Array]:
    from transformers import AutoModelForCausalLM

    repo = "distilbert/distilgpt2"
    model = AutoModelForCausalLM.from_pretrained(repo)
    return from_torch(model, lambda m, ids: m(ids, use_cache=False).logits, [token_ids(repo, 1, 128)], folder)


def mobilenet_v2(folder: Path) -> list[Array]:
    """Seeded random weights. Batch norms take their statistics from one batch, or the activations would vanish."""
    import timm
    import torch

    torch.manual_seed(0)
    model = timm.create_model("mobilenetv2_100", bn_momentum=1.0).train()
    with torch.no_grad():
        model(torch.randn(4, 3, 224, 224))
    return from_torch(model, lambda m, x: m(x), [normal(1, 3, 224, 224)], folder)


def wav2vec2(folder: Path) -> list[Array]:
    from transformers import AutoModelForCTC

    model = AutoModelForCTC.from_pretrained("facebook/wav2vec2-base-960h")
    return from_torch(model, lambda m, x: m(x).logits, [normal(1, 4 * 16000)], folder)


def unet(folder: Path) -> list[Array]:
    """Seeded random weights: four levels, joined by pooling on the way down and transposed convolutions up."""
    import torch
    from torch import nn

    def block(inputs: int, outputs: int) -> Any:
        first, second = (nn.Conv2d(channels, outputs, 3, padding=1) for channels in (inputs, outputs))
        for convolution in (first, second):
            nn.init.kaiming_normal_(convolution.weight)
        return nn.Sequential(first, nn.ReLU(), second, nn.ReLU())

    def forward(model: Any, x: Any) -> Any:
        skipped = []
        for down in model["down"]:
            skipped.append(down(x))
            x = nn.functional.max_pool2d(skipped[-1], 2)
        x = model["bottom"](x)
        for widen, up in zip(model["widen"], model["up"], strict=True):
            x = up(torch.cat([skipped.pop(), widen(x)], 1))
        return model["head"](x)

    torch.manual_seed(0)
    parts = {
        "down": nn.ModuleList([block(3, 32), block(32, 64), block(64, 128)]),
        "bottom": block(128, 256),
        "widen": nn.ModuleList(nn.ConvTranspose2d(2 * width, width, 2, stride=2) for width in (128, 64, 32)),
        "up": nn.ModuleList(block(2 * width, width) for width in (128, 64, 32)),
        "head": nn.Conv2d(32, 2, 1),
    }
    return from_torch(nn.ModuleDict(parts), forward, [normal(1, 3, 128, 128)], folder)


WRITERS: dict[str, Callable[[Path], list[Array]]] = {
    "minilm": minilm,
    "minilm-int8": minilm_int8,
    "resnet50": resnet50,
    "vit-base": vit_base,
    "whisper-encoder": whisper_encoder,
    "smollm2-decode": smollm2_decode,
    "minilm-1x8": partial(minilm_at, 1, 8),
    "minilm-8x33": partial(minilm_at, 8, 33),
    "minilm-1x512": partial(minilm_at, 1, 512),
    "smollm2-prompt": smollm2_prompt,
    "distilgpt2": distilgpt2,
    "mobilenet-v2": mobilenet_v2,
    "wav2vec2": wav2vec2,
    "unet": unet,
    **applications.WRITERS,
}


def write(root: Path, name: str) -> Path:
    """Returns the case's folder. A finished case is kept."""
    folder = root / group_of(name) / name
    if not is_written(folder):
        folder.mkdir(parents=True, exist_ok=True)
        write_expected(folder, WRITERS[name](folder))
    return folder


if __name__ == "__main__":
    for model_name in sys.argv[2:]:
        write(Path(sys.argv[1]), model_name)
