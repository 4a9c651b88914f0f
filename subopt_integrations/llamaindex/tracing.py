"""Rerank events for both of LlamaIndex's tracing systems."""

from collections.abc import Iterator
from contextlib import contextmanager

from llama_index.core.callbacks import CallbackManager, CBEventType, EventPayload
from llama_index.core.instrumentation import get_dispatcher  # type: ignore[attr-defined]
from llama_index.core.instrumentation.events.rerank import ReRankEndEvent, ReRankStartEvent
from llama_index.core.schema import NodeWithScore, QueryBundle

MODEL_NAME = "subopt"

dispatcher = get_dispatcher(__name__)


@contextmanager
def reranking(
    manager: CallbackManager, nodes: list[NodeWithScore], query: QueryBundle | None, top_n: int | None
) -> Iterator[list[NodeWithScore]]:
    """Yields the list to fill with the result."""
    kept: list[NodeWithScore] = []
    limit = int(top_n or len(nodes))
    dispatcher.event(ReRankStartEvent(query=query, nodes=nodes, top_n=limit, model_name=MODEL_NAME))
    if manager.handlers:
        payload: dict[str, object] = {
            EventPayload.NODES: nodes,
            EventPayload.MODEL_NAME: MODEL_NAME,
            EventPayload.QUERY_STR: query.query_str if query else "",
            EventPayload.TOP_K: limit,
        }
        with manager.event(CBEventType.RERANKING, payload=payload) as event:
            yield kept
            event.on_end(payload={EventPayload.NODES: kept})
    else:
        yield kept
    dispatcher.event(ReRankEndEvent(nodes=kept))
