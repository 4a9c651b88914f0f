"""Embeds each distinct text once."""

from collections.abc import Sequence

from ..memory import Memory
from .base import Embedder, Encoding, Request

DOCUMENT_BYTES = 256 << 20
QUERY_BYTES = 4 << 20  # apart, so that a stream of new queries neither grows memory nor evicts documents


class Cache:
    """An embedder with a bounded memory of its replies. Safe to share between threads."""

    def __init__(self, embedder: Embedder) -> None:
        self.embedder = embedder
        self._documents: Memory[Request, Encoding] = Memory(DOCUMENT_BYTES)
        self._queries: Memory[Request, Encoding] = Memory(QUERY_BYTES)

    def encode(self, requests: Sequence[Request]) -> dict[Request, Encoding]:
        known, missing = self._look_up(requests)
        return known | self._store(missing, self.embedder.encode(missing)) if missing else known

    async def aencode(self, requests: Sequence[Request]) -> dict[Request, Encoding]:
        known, missing = self._look_up(requests)
        return known | self._store(missing, await self.embedder.aencode(missing)) if missing else known

    def _memory(self, request: Request) -> Memory[Request, Encoding]:
        return self._queries if request.task == "query" else self._documents

    def _look_up(self, requests: Sequence[Request]) -> tuple[dict[Request, Encoding], list[Request]]:
        found = {request: self._memory(request).get(request) for request in requests}
        known = {request: encoding for request, encoding in found.items() if encoding}
        return known, [request for request, encoding in found.items() if not encoding]

    def _store(self, requests: list[Request], encodings: list[Encoding]) -> dict[Request, Encoding]:
        replies = dict(zip(requests, encodings, strict=True))
        for request, encoding in replies.items():
            arrays = encoding.vector, encoding.parts, encoding.tokens.vectors if encoding.tokens else None
            size = sum(array.nbytes for array in arrays if array is not None)
            self._memory(request).put(request, encoding, size + 4 * len(request.text) + 1000)
        return replies
