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

GROUPS = {"zoo": ZOO, "extra": EXTRA}
TITLES = ZOO | EXTRA
PEERS = {"onnxruntime": "ONNX Runtime", "openvino": "OpenVINO", "iree": "IREE"}


def group_of(model: str) -> str:
    return next(group for group, models in GROUPS.items() if model in models)
