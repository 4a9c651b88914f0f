"""The token counter and the torch models that the benchmarks share. Models' replies are kept on disk."""

import shelve
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from llama_index.core.utils import get_tokenizer

from subopt_integrations.core.arrays import Floats

CACHE = Path(".benchmarks")
CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"
E5 = "intfloat/e5-small-v2"


@lru_cache(maxsize=1 << 14)
def cl100k(text: str) -> int:
    return len(get_tokenizer()(text))


def cross_encoder(query: str, texts: Sequence[str]) -> Floats:
    """Logits."""

    def predict(pairs: list[Any]) -> Floats:
        return _load("CrossEncoder", CROSS_ENCODER).predict(pairs, batch_size=8, activation_fn=lambda x: x)

    return _remembered(CROSS_ENCODER, predict, [(query, text) for text in texts])


class E5Embeddings:
    """Whole-text vectors whose cosines all lie between 0.7 and 1."""

    def embed_documents(self, texts: Sequence[str], prefix: str = "passage: ") -> Floats:
        def encode(inputs: list[Any]) -> Floats:
            return _load("SentenceTransformer", E5).encode(inputs, batch_size=8)

        return _remembered(E5, encode, [prefix + text for text in texts])

    def embed_query(self, text: str) -> Floats:
        return self.embed_documents([text], "query: ")[0]


@cache
def _load(kind: str, name: str) -> Any:
    import sentence_transformers

    return getattr(sentence_transformers, kind)(name)


@cache
def _shelf(name: str) -> shelve.Shelf:
    CACHE.mkdir(exist_ok=True)
    return shelve.open(str(CACHE / name.replace("/", "-")))


def _remembered(name: str, run: Callable[[list[Any]], Floats], inputs: list[Any]) -> Floats:
    shelf, keys = _shelf(name), [sha256(repr(each).encode()).hexdigest() for each in inputs]
    if missing := {key: each for key, each in zip(keys, inputs, strict=True) if key not in shelf}:
        shelf.update(zip(missing, run(list(missing.values())), strict=True))
    return np.array([shelf[key] for key in keys])
