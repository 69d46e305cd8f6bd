"""A BERT or RoBERTa encoder's weights as an ONNX graph of 8-bit numbers, for a model that comes with none."""

import json
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

_FIRST_POSITION = {"bert": 0, "roberta": 2, "xlm-roberta": 2}
_CONTRIBUTED = "com.microsoft"
_WEIGHT_RANGE = 64
"""With larger weights, the sums of a processor that has AVX2 but no VNNI overflow."""
_ROWS_AT_ONCE = 10_000


class _Graph:
    def __init__(self, weights: Any, config: dict[str, Any]) -> None:
        self._weights, self._config, self._names = weights, config, (f"v{number}" for number in count())
        self._keys = {key.removeprefix("bert.").removeprefix("roberta."): key for key in weights.keys()}  # noqa: SIM118
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def has(self, name: str) -> bool:
        return name in self._keys

    def weight(self, name: str, rows: slice = slice(None)) -> Any:
        return self._weights.get_slice(self._keys[name])[rows].astype(np.float32)

    def node(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """An input is a value's name, or an array."""
        named = [one if isinstance(one, str) else self._constant(one) for one in inputs]
        self.nodes.append(helper.make_node(kind, named, [output := next(self._names)], **attributes))
        return output

    def _constant(self, array: Any) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(array), name := next(self._names)))
        return name

    def dense(self, name: str, states: str) -> str:
        whole, scales = _quantised(self.weight(f"{name}.weight"), _WEIGHT_RANGE)
        inputs = (states, whole.T.copy(), scales, "", self.weight(f"{name}.bias"))
        return self.node("DynamicQuantizeMatMul", *inputs, domain=_CONTRIBUTED)

    def normalised(self, name: str, first: str, second: str) -> str:
        scale, bias = (self.weight(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        total = self.node("Add", first, second)
        return self.node("LayerNormalization", total, scale, bias, epsilon=self._config["layer_norm_eps"])

    def embeddings(self) -> str:
        name, size = "embeddings.word_embeddings.weight", self._config["vocab_size"]
        rows = (slice(at, min(at + _ROWS_AT_ONCE, size)) for at in range(0, size, _ROWS_AT_ONCE))
        whole, scales = map(np.concatenate, zip(*(_quantised(self.weight(name, r), 127) for r in rows), strict=True))
        words = self.node("Cast", self.node("Gather", whole, "input_ids"), to=TensorProto.FLOAT)
        words = self.node("Mul", words, self.node("Gather", scales[:, None], "input_ids"))
        places = self.weight("embeddings.position_embeddings.weight")[_FIRST_POSITION[self._config["model_type"]] :]
        places = self.node("Slice", places, np.zeros(1, np.int64), self.node("Shape", "input_ids", start=1))
        kinds = self.node("Gather", self.weight("embeddings.token_type_embeddings.weight"), "token_type_ids")
        return self.normalised("embeddings", self.node("Add", words, places), kinds)

    def layer(self, name: str, states: str) -> str:
        heads = self._config["num_attention_heads"]
        parts = (self.dense(f"{name}.attention.self.{part}", states) for part in ("query", "key", "value"))
        attended = self.node("MultiHeadAttention", *parts, num_heads=heads, domain=_CONTRIBUTED)
        attended = self.dense(f"{name}.attention.output.dense", attended)
        states = self.normalised(f"{name}.attention.output", attended, states)
        inner = self.node("Gelu", self.dense(f"{name}.intermediate.dense", states), domain=_CONTRIBUTED)
        return self.normalised(f"{name}.output", self.dense(f"{name}.output.dense", inner), states)

    def verdict(self, states: str) -> str:
        """A cross-encoder's score, from the state of the first token."""
        first = self.node("Gather", states, np.int64(0), axis=1)
        pooled = self.node("Tanh", self.dense("pooler.dense", first))
        return self.node("Gemm", pooled, self.weight("classifier.weight"), self.weight("classifier.bias"), transB=1)


def _quantised(rows: Any, most: int) -> tuple[Any, Any]:
    """Whole numbers, and the scale of each row."""
    scales = np.maximum(np.abs(rows).max(axis=1), 1e-9) / most
    return np.rint(rows / scales[:, None]).astype(np.int8), scales.astype(np.float32)


def encoder_graph(weights: Path, config_file: Path) -> bytes:
    """For one text at a time, with no padding. It gives a state for each token, or a cross-encoder's score."""
    config = json.loads(config_file.read_bytes())
    if config.get("model_type") not in _FIRST_POSITION or config.get("hidden_act") != "gelu":
        raise ValueError("it has no ONNX file, and is no BERT or RoBERTa encoder")
    with safe_open(weights, "numpy") as opened:
        graph = _Graph(opened, config)
        states = graph.embeddings()
        for number in range(config["num_hidden_layers"]):
            states = graph.layer(f"encoder.layer.{number}", states)
        result = graph.verdict(states) if graph.has("classifier.weight") else states
    names = ("input_ids", "token_type_ids")
    inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"]) for name in names]
    outputs = [helper.make_tensor_value_info(result, TensorProto.FLOAT, None)]
    whole = helper.make_graph(graph.nodes, "encoder", inputs, outputs, graph.constants)
    versions = [helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIBUTED, 1)]
    data: bytes = helper.make_model(whole, opset_imports=versions, ir_version=8).SerializeToString()
    return data
