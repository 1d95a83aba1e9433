"""Trains a small network to read handwritten digits, and writes it beside this script as ONNX.

The data is "Optical Recognition of Handwritten Digits" by E. Alpaydin and C. Kaynak (1998, UCI Machine Learning
Repository, CC BY 4.0), as bundled with scikit-learn: 1,797 images of 8x8 pixels, each from 0 to 16.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from sklearn.datasets import load_digits

Floats = NDArray[np.float32]
Labels = NDArray[np.int64]

SIDE, HIDDEN, DIGITS = 8, 64, 10
PIXEL_SCALE = np.float32(1 / 16)
HELD_OUT, EPOCHS, BATCH, LEARNING_RATE = 300, 60, 32, 0.2


@dataclass
class Layer:
    weights: Floats
    bias: Floats

    @staticmethod
    def random(random: np.random.Generator, inputs: int, outputs: int) -> "Layer":
        weights = random.normal(0, np.sqrt(2 / inputs), (inputs, outputs))
        return Layer(weights.astype(np.float32), np.zeros(outputs, np.float32))

    def apply(self, inputs: Floats) -> Floats:
        return inputs @ self.weights + self.bias

    def descend(self, inputs: Floats, gradient: Floats) -> None:
        self.weights -= LEARNING_RATE * inputs.T @ gradient
        self.bias -= LEARNING_RATE * gradient.sum(axis=0)


@dataclass
class Network:
    hidden: Layer
    scores: Layer

    def forward(self, images: Floats) -> tuple[Floats, Floats, Floats]:
        """The scaled pixels, the hidden features and each digit's probability."""
        pixels = images.reshape(len(images), -1) * PIXEL_SCALE
        features = np.maximum(self.hidden.apply(pixels), 0)
        scores = self.scores.apply(features)
        powers = np.exp(scores - scores.max(axis=1, keepdims=True))
        return pixels, features, powers / powers.sum(axis=1, keepdims=True)

    def learn(self, images: Floats, labels: Labels) -> None:
        """One step of gradient descent on the cross entropy."""
        pixels, features, probabilities = self.forward(images)
        score_gradient = (probabilities - np.eye(DIGITS, dtype=np.float32)[labels]) / len(labels)
        feature_gradient = score_gradient @ self.scores.weights.T * (features > 0)
        self.scores.descend(features, score_gradient)
        self.hidden.descend(pixels, feature_gradient)

    def to_onnx(self) -> onnx.ModelProto:
        constants = {
            "pixel_scale": np.array(PIXEL_SCALE),
            "hidden.weights": self.hidden.weights,
            "hidden.bias": self.hidden.bias,
            "scores.weights": self.scores.weights,
            "scores.bias": self.scores.bias,
        }
        steps = [
            ("Flatten", ["image"], "flat"),
            ("Mul", ["flat", "pixel_scale"], "pixels"),
            ("Gemm", ["pixels", "hidden.weights", "hidden.bias"], "hidden"),
            ("Relu", ["hidden"], "features"),
            ("Gemm", ["features", "scores.weights", "scores.bias"], "scores"),
            ("Softmax", ["scores"], "probabilities"),
        ]
        graph = helper.make_graph(
            [helper.make_node(op, inputs, [output], name=output) for op, inputs, output in steps],
            "digits",
            [helper.make_tensor_value_info("image", TensorProto.FLOAT, ["batch", SIDE, SIDE])],
            [helper.make_tensor_value_info("probabilities", TensorProto.FLOAT, ["batch", DIGITS])],
            [numpy_helper.from_array(value, name) for name, value in constants.items()],
        )
        return helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])


def main() -> None:
    random = np.random.default_rng(0)
    digits = load_digits()
    images, labels = digits.images.astype(np.float32), digits.target
    held_out, training = np.split(random.permutation(len(images)), [HELD_OUT])

    network = Network(Layer.random(random, SIDE * SIDE, HIDDEN), Layer.random(random, HIDDEN, DIGITS))
    for _ in range(EPOCHS):
        for batch in np.array_split(random.permutation(training), len(training) // BATCH):
            network.learn(images[batch], labels[batch])
    guesses = network.forward(images[held_out])[-1].argmax(axis=1)
    print(f"{np.mean(guesses == labels[held_out]):.1%} of {HELD_OUT} held-out images are read correctly")

    folder = Path(__file__).parent
    model = network.to_onnx()
    onnx.checker.check_model(model, full_check=True)
    onnx.save(model, folder / "model.onnx")
    seven = images[held_out[labels[held_out] == 7][:1]]
    np.save(folder / "seven.npy", seven)
    np.save(folder / "expected.npy", network.forward(seven)[-1])


if __name__ == "__main__":
    main()
