"""The models, by group. A group is a folder of cases, and a table of results."""

ZOO = {
    "minilm": "MiniLM, 128 tokens",
    "minilm-int8": "MiniLM int8, 128 tokens",
    "resnet50": "ResNet-50",
    "vit-base": "ViT-Base",
    "whisper-encoder": "Whisper tiny encoder",
    "smollm2-decode": "SmolLM2-135M, one token",
}

EXTRA = {
    "minilm-1x8": "MiniLM, 1x8 tokens",
    "minilm-8x33": "MiniLM, 8x33 tokens",
    "minilm-1x512": "MiniLM, 1x512 tokens",
    "smollm2-prompt": "SmolLM2-135M, 128-token prompt",
    "distilgpt2": "DistilGPT2, 128 tokens",
    "mobilenet-v2": "MobileNetV2, random weights",
    "wav2vec2": "wav2vec2-base, 4 s of audio",
    "unet": "U-Net, random weights",
}

APPLICATIONS = {
    "detr": "DETR, 480x640, default exporter",
    "faster-rcnn": "Faster R-CNN, random weights, older exporter",
    "whisper": "Whisper tiny, 32 tokens, older exporter",
    "wav2vec2-dynamic": "wav2vec2-base, 3 s of audio, older exporter",
    "piper": "Piper, as published",
    "kokoro": "Kokoro-82M, published, with one edit",
    "t5": "T5-small, 64 and 32 tokens, default exporter",
    "dinov2": "DINOv2-small, 280x336, older exporter",
}

# The types in which modules embed these models' weights, since they are exact there.
STORAGE = {"whisper-encoder": "f16", "smollm2-decode": "bf16"}

GROUPS = {"zoo": ZOO, "extra": EXTRA, "applications": APPLICATIONS}
TITLES = ZOO | EXTRA | APPLICATIONS
PEERS = {"onnxruntime": "ONNX Runtime", "openvino": "OpenVINO", "iree": "IREE"}


def group_of(model: str) -> str:
    return next(group for group, models in GROUPS.items() if model in models)
