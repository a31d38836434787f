"""The pinned models: where each comes from and what its files must be."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

WEIGHTS = "model.safetensors"
TOKENIZER = "tokenizer.json"
CONFIG = "config.json"
POOLING = "1_Pooling/config.json"
SENTENCE_CONFIG = "sentence_bert_config.json"
FILES = (WEIGHTS, TOKENIZER, CONFIG, POOLING, SENTENCE_CONFIG)


class ModelError(Exception):
    """The model cannot be had, or is not the pinned one."""


@dataclass(frozen=True)
class PinnedModel:
    name: str
    commit: str
    min_cosine: float
    """Below this, the model seldom pairs a query with a text on its subject."""
    most_tokens: int
    files: Mapping[str, tuple[int, str]]
    """The size and SHA-256 of each file."""

    @property
    def revision(self) -> str:
        return self.files[WEIGHTS][1]

    def check(self, folder: Path) -> None:
        for name in self.files:
            if not self.matches(name, folder / name):
                raise ModelError(
                    f"{name} is missing or differs from {self.name} at {self.commit[:12]}."
                )

    def matches(self, name: str, path: Path) -> bool:
        size, digest = self.files[name]
        return path.is_file() and path.stat().st_size == size and sha256_of(path) == digest


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


_MEAN_POOLING = (190, "4be450dde3b0273bb9787637cfbd28fe04a7ba6ab9d36ac48e92b11e350ffc23")

GRANITE = PinnedModel(
    "ibm-granite/granite-embedding-107m-multilingual",
    "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
    0.60,
    512,
    {
        WEIGHTS: (214000232, "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283"),
        TOKENIZER: (9081382, "7fc9e475f2ac473f070052d92b0c46ec2b91d9cd672935feb6fd837a65d33f78"),
        CONFIG: (697, "aa3b6a5d1d6efeacdb844fb8ba773556463af2195003ad5e70a6f014d11be9cf"),
        POOLING: (191, "7fae3727656cff4a760964a58f1e4b31695c97c75d2e26346df32a87d494bbca"),
        SENTENCE_CONFIG: (54, "ed20daeb5b882c3e1f116ce7b3d53e6643d11063aa9baaa31f5ae91770cfad8f"),
    },
)
MULTILINGUAL_MINILM = PinnedModel(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    0.30,
    128,
    {
        WEIGHTS: (470641600, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"),
        TOKENIZER: (9081518, "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"),
        CONFIG: (645, "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e"),
        POOLING: _MEAN_POOLING,
        SENTENCE_CONFIG: (53, "70f4448f31320443fe3557cacea5abf2dcc4915dda8c80646bec9f3bb0aa5a1f"),
    },
)
ENGLISH_MINILM = PinnedModel(
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    0.22,
    256,
    {
        WEIGHTS: (90868376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"),
        TOKENIZER: (466247, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"),
        CONFIG: (612, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"),
        POOLING: _MEAN_POOLING,
        SENTENCE_CONFIG: (53, "fc1993fde0a95c24ec6c022539d41cf6e2f7c9721e5415d6fb6897472a9cd4b7"),
    },
)

PINNED = {model.name: model for model in (GRANITE, MULTILINGUAL_MINILM, ENGLISH_MINILM)}
