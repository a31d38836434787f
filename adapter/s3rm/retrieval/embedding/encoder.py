"""Runs a sentence model on onnxruntime, from a graph built out of its checkpoint."""

import itertools
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper
from tokenizers import Tokenizer, Truncation

from s3rm.retrieval.embedding.checkpoint import Checkpoint
from s3rm.retrieval.embedding.models import TOKENIZER


class Encoder:
    """Takes one text at a time: no padding is computed, and no vector depends on its batch."""

    def __init__(self, folder: Path, threads: int = 1) -> None:
        self._checkpoint = Checkpoint(folder)
        tokenizer = Tokenizer.from_file(folder / TOKENIZER)
        tokenizer.padding = None
        tokenizer.truncation = Truncation(max_length=self._checkpoint.most_tokens)
        self._tokenizer = tokenizer.compile()
        positions = slice(self._checkpoint.first_position, None)
        self._positions = self._checkpoint.tensor(
            "embeddings.position_embeddings.weight", positions
        ) + self._checkpoint.tensor("embeddings.token_type_embeddings.weight", [0])
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        self._session = onnxruntime.InferenceSession(
            _Graph(self._checkpoint).serialised(), options, providers=["CPUExecutionProvider"]
        )

    def encode(self, text: str) -> NDArray[np.float32]:
        tokens = self._tokenizer.encode(text).ids
        words = self._checkpoint.tensor("embeddings.word_embeddings.weight", tokens)
        (states,) = self._session.run(None, {"tokens": words + self._positions[: len(tokens)]})
        pooled: NDArray[np.float32] = states.mean(axis=0)
        return pooled


class _Graph:
    """Maps the summed input embeddings of one text to the states that pooling needs."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._checkpoint = checkpoint
        self._width: int = checkpoint.config["hidden_size"]
        self._heads: int = checkpoint.config["num_attention_heads"]
        self._names = map(str, itertools.count())
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def serialised(self) -> bytes:
        states = self._norm("tokens", "embeddings.LayerNorm")
        layers = self._checkpoint.config["num_hidden_layers"]
        for layer in range(layers):
            wanted = states
            if layer == layers - 1 and self._checkpoint.pools_first_token:
                wanted = self._node("Gather", states, self._constant(np.array([0])))
            states = self._layer(wanted, states, f"encoder.layer.{layer}")
        tokens, output = (
            helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, self._width])
            for name in ("tokens", states)
        )
        graph = helper.make_graph(self._nodes, "encoder", [tokens], [output], self._constants)
        model = helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 20)])
        return bytes(model.SerializeToString())

    def _layer(self, wanted: str, states: str, name: str) -> str:
        attended = self._attention(wanted, states, f"{name}.attention.self")
        wanted = self._residual(attended, wanted, f"{name}.attention.output")
        expanded = self._node("Gelu", self._dense(wanted, f"{name}.intermediate.dense"))
        return self._residual(expanded, wanted, f"{name}.output")

    def _attention(self, wanted: str, states: str, name: str) -> str:
        size = self._width // self._heads

        def by_head(source: str, part: str, order: list[int]) -> str:
            split = self._reshape(self._dense(source, f"{name}.{part}"), -1, self._heads, size)
            return self._node("Transpose", split, perm=order)

        scale = self._constant(np.array(size**-0.5, np.float32))
        queries = self._node("Mul", by_head(wanted, "query", [1, 0, 2]), scale)
        affinity = self._node("MatMul", queries, by_head(states, "key", [1, 2, 0]))
        values = by_head(states, "value", [1, 0, 2])
        mixed = self._node("MatMul", self._node("Softmax", affinity), values)
        return self._reshape(self._node("Transpose", mixed, perm=[1, 0, 2]), -1, self._width)

    def _residual(self, source: str, skipped: str, name: str) -> str:
        summed = self._node("Add", self._dense(source, f"{name}.dense"), skipped)
        return self._norm(summed, f"{name}.LayerNorm")

    def _dense(self, source: str, name: str) -> str:
        return self._node("Gemm", source, *self._parameters(name), transB=1)

    def _norm(self, source: str, name: str) -> str:
        epsilon = self._checkpoint.config["layer_norm_eps"]
        return self._node("LayerNormalization", source, *self._parameters(name), epsilon=epsilon)

    def _reshape(self, source: str, *shape: int) -> str:
        return self._node("Reshape", source, self._constant(np.array(shape)))

    def _parameters(self, name: str) -> list[str]:
        return [self._constant(self._checkpoint.tensor(f"{name}.{p}")) for p in ("weight", "bias")]

    def _constant(self, value: NDArray[np.generic]) -> str:
        name = next(self._names)
        self._constants.append(numpy_helper.from_array(value, name))
        return name

    def _node(self, operator: str, *inputs: str, **attributes: float | list[int]) -> str:
        name = next(self._names)
        node = helper.make_node(operator, inputs, [name])
        node.attribute.extend(helper.make_attribute(*pair) for pair in attributes.items())
        self._nodes.append(node)
        return name
