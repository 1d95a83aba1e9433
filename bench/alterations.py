"""Seeded changes to files. Those of ONNX and MLIR keep the syntax, so that they reach what lies behind the parser."""

import random
import re
from collections.abc import Iterator
from typing import Any

import onnx

EDGES = [0, 1, -1, 2, 3, 7, 64, 255, 1000, 65536, 2**31 - 1, 2**31, -(2**31), 2**32, 2**40, 2**62, 2**63 - 1, -(2**63)]
FLOATS = [0.0, -1.0, 0.5, 1e-30, 1e9, 1e30, float("inf"), float("nan")]
MLIR_TYPES = ["i1", "i4", "i8", "i16", "i32", "i64", "ui8", "index", "f16", "bf16", "f32", "f64", "complex<f32>"]
MLIR_TYPE = r"(?:(?<=x)|\b)(?:u?i\d+|b?f\d+|index)\b"
MLIR_SIZE = r"(?<=[<x])(?:\d+|\?)(?=x)"


def other_number(old: int, chance: random.Random) -> int:
    near = [old + 1, old - 1, old * 2, old // 2, -old]
    return max(-(2**63), min(2**63 - 1, chance.choice(near if chance.random() < 0.4 else EDGES)))


def truncate(content: bytes, chance: random.Random) -> bytes:
    return content[: chance.randrange(len(content))]


def alter_bytes(content: bytes, chance: random.Random) -> bytes:
    changed = bytearray(content)
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(changed))
        if chance.random() < 0.2:
            at -= at % 4
            changed[at : at + 4] = (chance.choice(EDGES) % 2**32).to_bytes(4, "little")
        else:
            # Small and nearby bytes are likely to be valid registers, counts and opcodes.
            near = [changed[at] ^ 1 << chance.randrange(8), changed[at] + chance.choice([-1, 1]), chance.randrange(8)]
            changed[at] = chance.choice([*near, chance.randrange(256)]) % 256
    return bytes(changed)


def alter_mlir(text: str, chance: random.Random) -> str:
    """Changes a number, size, type, operand or op. A size or type changes everywhere, so that types still agree."""
    text = re.sub(r"^\s*//.*\n", "", text, flags=re.MULTILINE)
    number, value, op = r"(?<![\w%#^@.])-?\d+(?![\w.])", r"%\w+", r"(?<== )\"?[a-z_]+\.[a-z_.0-9]+\"?"
    pattern = chance.choice([number, number, number, MLIR_SIZE, MLIR_SIZE, MLIR_SIZE, MLIR_TYPE, MLIR_TYPE, value, op])
    found = list(re.finditer(pattern, text))
    if not found:
        return text[: len(text) // 2]
    place = chance.randrange(len(found))
    old = found[place]
    if pattern == MLIR_TYPE:
        new = chance.choice(MLIR_TYPES)
    elif pattern in (value, op):
        new = chance.choice(found[max(0, place - 6) : place + 6])[0]
    else:
        new = str(other_number(int(old[0].replace("?", "4")), chance))
        new = chance.choice(["?", *[new.lstrip("-")] * 5]) if pattern == MLIR_SIZE else new
    if pattern in (MLIR_SIZE, MLIR_TYPE) and chance.random() < 0.8:
        return re.sub(pattern, lambda match: new if match[0] == old[0] else match[0], text)
    return text[: old.start()] + new + text[old.end() :]


def messages(message: Any) -> Iterator[Any]:
    """A protobuf message and all that it holds."""
    yield message
    for field, value in message.ListFields():
        if field.message_type is not None:
            for inner in [value] if hasattr(value, "ListFields") else value:
                yield from messages(inner)


def alter_list(numbers: Any, chance: random.Random) -> None:
    way = chance.random()
    if way < 0.1 or not numbers:
        numbers.append(chance.choice(EDGES))
    elif way < 0.2:
        numbers.pop()
    else:
        at = chance.randrange(len(numbers))
        numbers[at] = other_number(numbers[at], chance)


def alter_tensor(tensor: onnx.TensorProto, chance: random.Random) -> None:
    way = chance.random()
    if way < 0.1:
        tensor.data_type = chance.randrange(25)
    elif way < 0.25:
        alter_list(tensor.dims, chance)
    elif tensor.int64_data:
        at = chance.randrange(len(tensor.int64_data))
        tensor.int64_data[at] = other_number(tensor.int64_data[at], chance)
    elif tensor.float_data:
        tensor.float_data[chance.randrange(len(tensor.float_data))] = chance.choice(FLOATS)
    elif tensor.raw_data:
        tensor.raw_data = alter_bytes(tensor.raw_data, chance)


def alter_node(node: onnx.NodeProto, nodes: list[onnx.NodeProto], chance: random.Random) -> None:
    other, way = chance.choice(nodes), chance.random()
    if way < 0.3 or not node.input:
        node.op_type = other.op_type
    elif way < 0.4:
        node.input.pop()
    else:
        node.input[chance.randrange(len(node.input))] = chance.choice([*other.input, *other.output, ""])


def alter_onnx(content: bytes, chance: random.Random) -> bytes:
    """Changes an attribute, a constant, a dimension, an element type, a node or an opset."""
    parts = list(messages(model := onnx.load_model_from_string(content)))
    often: list[Any] = [onnx.AttributeProto, onnx.TensorProto, onnx.TensorShapeProto.Dimension]
    kind = chance.choice([*often * 3, onnx.NodeProto, onnx.NodeProto, onnx.TypeProto.Tensor, onnx.OperatorSetIdProto])
    alike = [part for part in parts if isinstance(part, kind)]
    match chance.choice(alike or [None]):
        case onnx.AttributeProto(type=onnx.AttributeProto.INT) as attribute:
            attribute.i = other_number(attribute.i, chance)
        case onnx.AttributeProto(type=onnx.AttributeProto.FLOAT) as attribute:
            attribute.f = chance.choice(FLOATS)
        case onnx.AttributeProto(type=onnx.AttributeProto.INTS) as attribute:
            alter_list(attribute.ints, chance)
        case onnx.AttributeProto() as attribute:
            attribute.name = chance.choice(alike).name
        case onnx.TensorProto() as tensor:
            alter_tensor(tensor, chance)
        case onnx.TensorShapeProto.Dimension() as dimension:
            dimension.dim_value = other_number(dimension.dim_value, chance)
        case onnx.NodeProto() as node:
            alter_node(node, alike, chance)
        case onnx.TypeProto.Tensor() as tensor_type:
            tensor_type.elem_type = chance.randrange(25)
        case onnx.OperatorSetIdProto() as opset:
            opset.version = chance.randrange(26)
    changed: bytes = model.SerializeToString()
    return changed
