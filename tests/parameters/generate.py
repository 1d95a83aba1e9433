"""Writes the samples that come from other tools' writers. Needs numpy, gguf, safetensors and iree-base-runtime.

The files named release-* were written by Tilery. Add newer ones beside them, and never replace them.
"""

from pathlib import Path

import gguf
import iree.runtime
import numpy as np
import safetensors.numpy

FOLDER = Path(__file__).parent
BLOCK_TYPES = "Q4_0 Q4_1 Q5_0 Q5_1 Q8_0 Q2_K Q3_K Q4_K Q5_K Q6_K IQ4_NL IQ4_XS MXFP4"
MATRIX = np.arange(6, dtype=np.float32).reshape(2, 3)


def add_every_kind_of_metadata(writer: gguf.GGUFWriter) -> None:
    for bits in (8, 16, 32, 64):
        getattr(writer, f"add_uint{bits}")(f"u{bits}", 2**bits - 1)
        getattr(writer, f"add_int{bits}")(f"i{bits}", -(2 ** (bits - 1)))
    writer.add_float32("f32", 0.1)
    writer.add_float64("f64", float("-inf"))
    writer.add_bool("bool", True)
    writer.add_array("words", ["[", 'caf\u00e9 "'])
    writer.add_array("rows", [[1, 2], [3]])


def write_blocks() -> None:
    """Two random blocks of each type, and the floats that the gguf package finds in them."""
    random = np.random.default_rng(0)
    writer = gguf.GGUFWriter(FOLDER / "blocks.gguf", "sample")
    add_every_kind_of_metadata(writer)
    floats = {"matrix": MATRIX}
    writer.add_tensor("matrix", MATRIX)
    for name in BLOCK_TYPES.split():
        kind = gguf.GGMLQuantizationType[name]
        while name not in floats or not np.isfinite(floats[name]).all():
            blocks = random.integers(0, 256, (2, gguf.GGML_QUANT_SIZES[kind][1]), dtype=np.uint8)
            floats[name] = gguf.dequantize(blocks, kind)
        writer.add_tensor(name, blocks, raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    safetensors.numpy.save_file(floats, FOLDER / "floats.safetensors", {"format": "np"})


def write_archive() -> None:
    index = iree.runtime.ParameterIndex()
    iree.runtime.parameter_index_add_numpy_ndarray(index, "matrix", MATRIX)
    index.add_buffer("untyped", MATRIX.view(np.uint8).ravel(), metadata="a note")
    index.add_splat("ones", np.float32(1).tobytes(), 24)
    index.create_archive_file(str(FOLDER / "iree.irpa"))


if __name__ == "__main__":
    write_blocks()
    write_archive()
