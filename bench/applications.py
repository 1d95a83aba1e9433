"""Whole models for detection, speech and translation, from both of PyTorch's exporters or as published."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from .case import Array
from .exporting import from_hub, from_torch, normal, token_ids

OLDER_EXPORTER: dict[str, Any] = {"dynamo": False, "opset_version": 17}


def detr(folder: Path) -> list[Array]:
    from transformers import AutoModelForObjectDetection

    def forward(model: Any, pixels: Any) -> tuple[Any, Any]:
        found = model(pixels)
        return found.logits, found.pred_boxes

    model = AutoModelForObjectDetection.from_pretrained("facebook/detr-resnet-50")
    return from_torch(model, forward, [normal(1, 3, 480, 640)], folder)


def faster_rcnn(folder: Path) -> list[Array]:
    """Seeded random weights. Its proposals and their suppression give sizes that depend on data."""
    import torch
    from torchvision.models.detection import fasterrcnn_mobilenet_v3_large_320_fpn

    def forward(model: Any, image: Any) -> tuple[Any, ...]:
        (found,) = model([image])
        return found["boxes"], found["labels"], found["scores"]

    torch.manual_seed(0)
    model = fasterrcnn_mobilenet_v3_large_320_fpn(weights_backbone=None, num_classes=10, box_detections_per_img=20)
    # Without statistics the activations would vanish, and all scores would tie.
    for norm in model.modules():
        if isinstance(norm, torch.nn.BatchNorm2d):
            norm.momentum = 1.0
    with torch.no_grad():
        model.backbone.train()(torch.randn(4, 3, 320, 320))
    return from_torch(model, forward, [normal(3, 320, 400) / 4 + 0.5], folder, **OLDER_EXPORTER)


def whisper(folder: Path) -> list[Array]:
    from transformers import AutoModelForSpeechSeq2Seq

    def forward(model: Any, sound: Any, ids: Any) -> Any:
        mask = ids.new_ones(ids.shape)
        return model(input_features=sound, decoder_input_ids=ids, decoder_attention_mask=mask, use_cache=False).logits

    repo = "openai/whisper-tiny"
    inputs = [normal(1, 80, 3000), token_ids(repo, 1, 32)]
    sizes = {"input_names": ["sound", "ids"], "dynamic_axes": {"ids": {1: "tokens"}}}
    return from_torch(
        AutoModelForSpeechSeq2Seq.from_pretrained(repo), forward, inputs, folder, **sizes, **OLDER_EXPORTER
    )


def wav2vec2_dynamic(folder: Path) -> list[Array]:
    from transformers import AutoModelForCTC

    model = AutoModelForCTC.from_pretrained("facebook/wav2vec2-base-960h")
    sizes = {"input_names": ["sound"], "dynamic_axes": {"sound": {0: "batch", 1: "samples"}}}
    from_torch(model, lambda m, x: m(x).logits, [normal(1, 16000)], folder, **sizes, **OLDER_EXPORTER)
    return [normal(1, 3 * 16000)]


def phonemes(count: int, kinds: int) -> Array:
    return np.random.default_rng(0).integers(14, kinds, (1, count))


def piper(folder: Path) -> list[Array]:
    """Both kinds of noise are scaled to zero, so that the sound can be compared."""
    from_hub("rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx", folder)
    ids = phonemes(81, 60)
    ids[:, 1::2] = 0
    return [ids, np.array([ids.size]), np.array([0, 1, 0], dtype=np.float32)]


def kokoro(folder: Path) -> list[Array]:
    """With a random voice, and one edit, without which not even ONNX Runtime's optimisation levels agree.

    The model feeds itself the phases of a spectrum that is mostly rounding noise. They are scaled to almost nothing
    here, so that everything is still computed.
    """
    import onnx

    (folder / "case.json").write_text(json.dumps({"min_cosine": 0.9999}))
    from_hub("onnx-community/Kokoro-82M-v1.0-ONNX", "onnx/model.onnx", folder)
    model = onnx.load(folder / "model.onnx")
    nodes = model.graph.node
    place = next(index for index, node in enumerate(nodes) if node.name == "/decoder/decoder/generator/Concat_3")
    phases, nodes[place].input[1] = nodes[place].input[1], "faint_phases"
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.array(1e-6, dtype=np.float32), "faint"))
    nodes.insert(place, onnx.helper.make_node("Mul", [phases, "faint"], ["faint_phases"]))
    onnx.save(model, folder / "model.onnx")
    ids = np.pad(phonemes(24, 68), ((0, 0), (1, 1)))
    return [ids, normal(1, 256) / 8, np.ones(1, dtype=np.float32)]


def t5(folder: Path) -> list[Array]:
    import torch
    from transformers import AutoModelForSeq2SeqLM

    def forward(model: Any, source: Any, target: Any) -> Any:
        return model(input_ids=source, decoder_input_ids=target, use_cache=False).logits

    repo = "google-t5/t5-small"
    inputs = [token_ids(repo, 1, 64), token_ids(repo, 1, 32)]
    sizes = (tuple({1: torch.export.Dim(name)} for name in ("source", "target")),)
    return from_torch(AutoModelForSeq2SeqLM.from_pretrained(repo), forward, inputs, folder, dynamic_shapes=sizes)


def dinov2(folder: Path) -> list[Array]:
    """Its table of positions is resized to each image."""
    from transformers import AutoModel

    model = AutoModel.from_pretrained("facebook/dinov2-small")
    sizes = {"input_names": ["pixels"], "dynamic_axes": {"pixels": {0: "batch", 2: "height", 3: "width"}}}
    from_torch(model, lambda m, x: m(x).last_hidden_state, [normal(1, 3, 224, 224)], folder, **sizes, **OLDER_EXPORTER)
    return [normal(1, 3, 280, 336)]


WRITERS: dict[str, Callable[[Path], list[Array]]] = {
    "detr": detr,
    "faster-rcnn": faster_rcnn,
    "whisper": whisper,
    "wav2vec2-dynamic": wav2vec2_dynamic,
    "piper": piper,
    "kokoro": kokoro,
    "t5": t5,
    "dinov2": dinov2,
}
