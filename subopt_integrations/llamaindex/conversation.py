"""What an agent's model has read, from its workflow context."""

import asyncio
import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from llama_index.core.agent.react.types import ObservationReasoningStep
from llama_index.core.llms import ChatMessage, MessageRole, TextBlock
from llama_index.core.workflow import Context

OBSERVATION = re.compile(r"^Observation: (.*?)(?=^Thought: |\Z)", re.M | re.S)
"""How a ReAct agent's tool results read in its memory."""


@dataclass
class Step:
    """The parallel calls that one reply asked for. Their results reach the context only when all are done."""

    reply: object = None
    position: int = 0
    results: list[list[str]] = field(default_factory=list)
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


_steps: WeakKeyDictionary[Any, Step] = WeakKeyDictionary()


class Conversation(NamedTuple):
    user_message: str
    results: list[list[str]]
    """The text blocks of each earlier tool result."""
    step: Step

    @classmethod
    def none(cls) -> "Conversation":
        return cls("", [], Step())

    @classmethod
    async def of(cls, context: Context) -> "Conversation":
        store = context.store
        user_message = await store.get("user_msg_str", default="")
        memory = await store.get("memory", default=None)
        history = await memory.aget(input=user_message) if memory else []
        scratchpad = await store.get("scratchpad", default=[])
        reasoning = await store.get("current_reasoning", default=[])
        results = [texts for message in (*history, *scratchpad) for texts in _results(message)]
        results += [[each.observation] for each in reasoning if isinstance(each, ObservationReasoningStep)]
        if not scratchpad:
            return cls(user_message, results, Step())
        step, position = _steps.get(store), len(history) + len(scratchpad)
        if step is None or step.reply is not scratchpad[-1] or step.position != position:
            step = _steps[store] = Step(scratchpad[-1], position)
        return cls(user_message, results, step)


def _results(message: ChatMessage) -> list[list[str]]:
    texts = [block.text for block in message.blocks if isinstance(block, TextBlock)]
    if message.role == MessageRole.TOOL:
        return [texts]
    if message.role == MessageRole.ASSISTANT:
        return [[found.strip()] for text in texts for found in OBSERVATION.findall(text)]
    return []
