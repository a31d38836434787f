"""Reads a BERT or XLM-RoBERTa sentence model from a folder in the Hugging Face layout."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from s3rm.retrieval.embedding.models import CONFIG, POOLING, SENTENCE_CONFIG, WEIGHTS

_STORED_AS = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}


class Checkpoint:
    """The weights stay mapped from disk: most of them are word vectors that are never read."""

    def __init__(self, folder: Path) -> None:
        self.config: dict[str, Any] = json.loads((folder / CONFIG).read_bytes())
        kind = self.config.get("model_type")
        if kind not in ("bert", "xlm-roberta") or self.config.get("hidden_act") != "gelu":
            raise ValueError("only BERT and XLM-RoBERTa models are supported")
        self.first_position: int = self.config["pad_token_id"] + 1 if kind == "xlm-roberta" else 0
        self.pools_first_token = bool(
            json.loads((folder / POOLING).read_bytes()).get("pooling_mode_cls_token")
        )
        self.most_tokens: int = min(
            json.loads((folder / SENTENCE_CONFIG).read_bytes())["max_seq_length"],
            self.config["max_position_embeddings"] - self.first_position,
        )
        # The safetensors library cannot give NumPy the bfloat16 that the bundled model uses.
        content = np.memmap(folder / WEIGHTS, np.uint8, "r")
        header_end = 8 + int(content[:8].view("<u8")[0])
        self._header = json.loads(content[8:header_end].tobytes())
        self._data = content[header_end:]

    def tensor(self, name: str, rows: slice | list[int] = slice(None)) -> NDArray[np.float32]:
        entry = self._header[name]
        start, end = entry["data_offsets"]
        stored = self._data[start:end].view(_STORED_AS[entry["dtype"]]).reshape(entry["shape"])
        if entry["dtype"] == "BF16":
            return (np.array(stored[rows], np.uint32) << 16).view(np.float32)
        return np.array(stored[rows], np.float32)
