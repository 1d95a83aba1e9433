"""What the writers of models share: inputs, downloads and PyTorch's exporters."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from .case import Array

TEXT = "A compiler turns a trained model into a small program that runs anywhere. " * 80


def normal(*shape: int) -> Array:
    return np.random.default_rng(0).standard_normal(shape, dtype=np.float32)


def token_ids(repo: str, batch: int, length: int) -> Array:
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(repo, "tokenizer.json"))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return np.array(tokenizer.encode(TEXT).ids[: batch * length], dtype=np.int64).reshape(batch, length)


def from_hub(repo: str, name: str, folder: Path) -> None:
    from huggingface_hub import hf_hub_download

    shutil.copyfile(hf_hub_download(repo, name), folder / "model.onnx")


def from_torch(
    model: Any, forward: Callable[..., Any], inputs: list[Array], folder: Path, **options: Any
) -> list[Array]:
    """Exports `forward(model, *inputs)` with PyTorch's default ONNX exporter, or with `dynamo=False` its older one."""
    import torch

    entry = type("Entry", (torch.nn.Module,), {"forward": lambda self, *args: forward(self.model, *args)})()
    entry.model = model
    tensors = tuple(torch.from_numpy(array) for array in inputs)
    with torch.no_grad():
        torch.onnx.export(entry.eval(), tensors, folder / "model.onnx", external_data=False, verbose=False, **options)
    return inputs
