"""Writes a tiny decoder with random weights, its tokenizer, and the replies that NumPy gives without a cache.

usage: make.py      (needs numpy, onnx and tokenizers)
"""

import json
from pathlib import Path

import numpy as np
import onnx
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

FOLDER = Path(__file__).parent
SPECIAL = ["<|im_start|>", "<|im_end|>"]
# As byte-level tokenizers spell them: a space, a line break, and the two bytes of é.
SPACE, NEWLINE, LEAD, TRAIL = "ĠĊÃ©"
PIECES = [*SPECIAL, *"abcdefghijklmnopqrstuvwxyz<|_>", SPACE, NEWLINE, LEAD, TRAIL, "hi"]
END, WIDTH, POSITIONS, MAX_TOKENS = 1, 8, 128, 8
SYSTEM, MESSAGES = "be kind", ["hi", "café", "this"]

GRAPH = """
<ir_version: 10, opset_import: ["" : 21]>
decoder (int64[batch, new] input_ids, int64[batch, total] attention_mask, int64[batch, new] position_ids,
         float[batch, past, 8] "past_key_values.0.key", float[batch, past, 8] "past_key_values.0.value")
    => (float[batch, new, V] logits, float[batch, total, 8] "present.0.key", float[batch, total, 8] "present.0.value")
    <int64 one = {1}, int64[1] rows = {1}, int64[1] columns = {2}, float never = {-1e9}> {
    words = Gather(word_table, input_ids)
    places = Gather(place_table, position_ids)
    x = Add(words, places)
    query = MatMul(x, to_query)
    key = MatMul(x, to_key)
    value = MatMul(x, to_value)
    "present.0.key" = Concat<axis = 1>("past_key_values.0.key", key)
    "present.0.value" = Concat<axis = 1>("past_key_values.0.value", value)
    keys = Transpose<perm = [0, 2, 1]>("present.0.key")
    scores = MatMul(query, keys)
    earlier = CumSum<exclusive = 1>(attention_mask, one)
    key_places = Unsqueeze(earlier, rows)
    query_places = Unsqueeze(position_ids, columns)
    is_seen = LessOrEqual(key_places, query_places)
    masked = Where(is_seen, scores, never)
    shares = Softmax(masked)
    mixed = MatMul(shares, "present.0.value")
    y = Add(x, mixed)
    product = MatMul(y, to_logits)
    logits = Add(product, bias)
}"""


def make_tokenizer():
    tokenizer = Tokenizer(models.BPE({piece: index for index, piece in enumerate(PIECES)}, [("h", "i")]))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens(SPECIAL)
    return tokenizer


def make_weights(seed):
    rng = np.random.default_rng(seed)
    shapes = {"word_table": (len(PIECES), WIDTH), "place_table": (POSITIONS, WIDTH), "to_logits": (WIDTH, len(PIECES))}
    shapes |= {f"to_{part}": (WIDTH, WIDTH) for part in ("query", "key", "value")}
    weights = {name: rng.standard_normal(shape, dtype=np.float32) / 2 for name, shape in shapes.items()}
    spoken = [SPECIAL[END], LEAD, TRAIL, "a", "hi"]
    return weights | {"bias": np.array([0 if piece in spoken else -100 for piece in PIECES], dtype=np.float32)}


def next_logits(weights, tokens):
    x = weights["word_table"][tokens] + weights["place_table"][: len(tokens)]
    shares = np.exp((x @ weights["to_key"]) @ (x[-1] @ weights["to_query"]))
    return (x[-1] + shares / shares.sum() @ x @ weights["to_value"]) @ weights["to_logits"] + weights["bias"]


def chat(weights, tokenizer):
    history, turns = tokenizer.encode(f"<|im_start|>system\n{SYSTEM}").ids, []
    for message in MESSAGES:
        history += tokenizer.encode(f"<|im_end|>\n<|im_start|>user\n{message}<|im_end|>\n<|im_start|>assistant\n").ids
        turn = {"message": message, "history": list(history), "tokens": []}
        while len(turn["tokens"]) < MAX_TOKENS and (token := int(next_logits(weights, history).argmax())) != END:
            history.append(token)
            turn["tokens"].append(token)
        turns.append(turn | {"text": tokenizer.decode(turn["tokens"])})
    return turns


def shows_everything(turns):
    """Whole characters of two tokens, a reply that ends itself, and before the last turn one that is cut short."""
    text, (first, second, third) = "".join(turn["text"] for turn in turns), (len(turn["tokens"]) for turn in turns)
    return "é" in text and "\ufffd" not in text and 2 < first < MAX_TOKENS and second == MAX_TOKENS and third > 2


def main():
    tokenizer = make_tokenizer()
    weights = next(w for w in map(make_weights, range(100_000)) if shows_everything(chat(w, tokenizer)))
    model = onnx.parser.parse_model(GRAPH.replace(" V]", f" {len(PIECES)}]"))
    model.graph.initializer.extend(onnx.numpy_helper.from_array(array, name) for name, array in weights.items())
    onnx.save(model, FOLDER / "model.onnx")
    tokenizer.save(str(FOLDER / "tokenizer.json"), pretty=False)

    turns = chat(weights, tokenizer)
    shares = np.exp(next_logits(weights, turns[0]["history"]).astype(float) / 2)
    chances = (shares / shares.sum()).round(4).tolist()
    expected = {"system": SYSTEM, "max_tokens": MAX_TOKENS, "turns": turns, "first_chances_at_2": chances}
    (FOLDER / "expected.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    main()
