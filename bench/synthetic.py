"""Small made-up models with dynamic sizes: chains of any length, and a function of one dispatch."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from .case import Array

WIDTH, HEADS = 64, 4


class Graph:
    """A function from one tensor of floats, `x`, to another of the same shape."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self.random = np.random.default_rng(0)

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [name], name, **attributes))
        return name

    def constant(self, array: Array) -> str:
        self.constants.append(numpy_helper.from_array(array, f"constant_{len(self.constants)}"))
        return self.constants[-1].name

    def weights(self, *shape: int) -> str:
        return self.constant(self.random.standard_normal(shape, dtype=np.float32) / 8)

    def linear(self, x: str, inputs: int = WIDTH, outputs: int = WIDTH) -> str:
        return self.op("Add", self.op("MatMul", x, self.weights(inputs, outputs)), self.weights(outputs))

    def norm(self, x: str) -> str:
        return self.op("LayerNormalization", x, self.weights(WIDTH), self.weights(WIDTH))

    def save(self, result: str, shape: list[int | str], path: Path) -> None:
        x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name in ("x", result))
        graph = helper.make_graph(self.nodes, "main", [x], [y], self.constants)
        onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9), path)


def transformer_layer(g: Graph, x: str) -> str:
    # As exporters do, each layer reads its sizes off its own input.
    leading = g.op("Shape", x, end=2)
    split, joined = (
        g.op("Concat", leading, g.constant(np.array(rest, dtype=np.int64)), axis=0)
        for rest in ([HEADS, WIDTH // HEADS], [WIDTH])
    )
    normed = g.norm(x)
    query, key, value = (
        g.op("Transpose", g.op("Reshape", g.linear(normed), split), perm=order)
        for order in ([0, 2, 1, 3], [0, 2, 3, 1], [0, 2, 1, 3])
    )
    mixed = g.op("MatMul", g.op("Softmax", g.op("MatMul", query, key)), value)
    x = g.op("Add", x, g.linear(g.op("Reshape", g.op("Transpose", mixed, perm=[0, 2, 1, 3]), joined)))
    hidden = g.op("Relu", g.linear(g.norm(x), outputs=4 * WIDTH))
    return g.op("Add", x, g.linear(hidden, inputs=4 * WIDTH))


def elementwise_layer(g: Graph, x: str) -> str:
    return g.op("Relu", g.op("Add", g.op("Mul", x, g.weights(WIDTH)), x))


LAYERS: dict[str, Callable[[Graph, str], str]] = {"transformer": transformer_layer, "elementwise": elementwise_layer}


def write_chain(kind: str, layers: int, path: Path) -> None:
    graph, x = Graph(), "x"
    for _ in range(layers):
        x = LAYERS[kind](graph, x)
    graph.save(x, ["batch", "length", WIDTH], path)


def write_one_dispatch(path: Path) -> list[Array]:
    graph = Graph()
    graph.save(graph.op("Mul", "x", "x"), [16], path)
    return [np.arange(16, dtype=np.float32)]
