"""Real agents of both frameworks, driven by a script of tool calls."""

import asyncio
from collections import defaultdict
from uuid import uuid4

from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langgraph.checkpoint.memory import InMemorySaver
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.base.llms.types import ToolCallBlock
from llama_index.core.llms import ChatMessage
from llama_index.core.llms.mock import MockFunctionCallingLLM
from llama_index.core.memory import ChatMemoryBuffer
from llama_index.core.workflow import Context

from subopt_integrations.langchain import SubmodularMiddleware
from subopt_integrations.llamaindex import SubmodularTool


def search_for(*queries, tool="search"):
    """One model turn, with a call for each query."""
    return [(tool, {"query": query}) for query in queries]


class Script:
    def __init__(self):
        self.turns, self.read = {}, {}

    def next_calls(self, roles_and_texts):
        """Notes the tool results that the model is shown, under the user's last message."""
        question = [text for role, text in roles_and_texts if role in ("human", "user")][-1]
        self.read[question] = [text for role, text in roles_and_texts if role == "tool"]
        turns = self.turns[question]
        return [(uuid4().hex, *call) for call in turns.pop(0)] if turns else []


class ScriptedModel(BaseChatModel):
    script: Script
    _llm_type = "scripted"

    def bind_tools(self, tools, **kwargs):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **kwargs):
        calls = self.script.next_calls([(message.type, str(message.text)) for message in messages])
        reply = AIMessage("", tool_calls=[{"id": id, "name": name, "args": args} for id, name, args in calls])
        return ChatResult(generations=[ChatGeneration(message=reply)])


class LangChainAgent:
    def __init__(self, tool, others=(), before=(), asynchronous=False, **options):
        self.script, self.asynchronous = Script(), asynchronous
        middleware = SubmodularMiddleware(tools=[tool], **{"embeddings": "lexical", **options})
        self.graph = create_agent(
            ScriptedModel(script=self.script),
            [tool, *others],
            middleware=[*before, middleware],
            checkpointer=InMemorySaver(),
        )

    def run(self, *turns, question="Tell me.", thread="a"):
        """The tool results that the model read at its last turn."""
        if self.asynchronous:
            return asyncio.run(self.arun(*turns, question=question, thread=thread))
        self.graph.invoke(*self._start(turns, question, thread))
        return self.script.read[question]

    async def arun(self, *turns, question="Tell me.", thread="a"):
        await self.graph.ainvoke(*self._start(turns, question, thread))
        return self.script.read[question]

    def stored(self, thread="a"):
        messages = self.graph.get_state({"configurable": {"thread_id": thread}}).values["messages"]
        return [message for message in messages if message.type == "tool"]

    def _start(self, turns, question, thread):
        self.script.turns[question] = list(turns)
        return {"messages": [("user", question)]}, {"configurable": {"thread_id": thread}}


class LlamaIndexAgent:
    def __init__(self, tool, others=(), embeddings="lexical", **options):
        self.script = Script()
        self.memories = defaultdict(lambda: ChatMemoryBuffer(token_limit=10_000, tokenizer_fn=str.split))
        self.agent = FunctionAgent(
            tools=[SubmodularTool(tool, embed_model=embeddings, **options), *others],
            llm=MockFunctionCallingLLM(response_generator=self._reply),
        )

    def run(self, *turns, **kwargs):
        return asyncio.run(self.arun(*turns, **kwargs))

    async def arun(self, *turns, question="Tell me.", thread="a"):
        self.script.turns[question] = list(turns)
        self.context = Context(self.agent)
        self.output = await self.agent.run(question, ctx=self.context, memory=self.memories[thread])
        return self.script.read[question]

    def _reply(self, messages, **kwargs):
        calls = self.script.next_calls([(message.role.value, message.content or "") for message in messages])
        blocks = [
            ToolCallBlock(tool_call_id=id, tool_name=name, tool_kwargs=args) for id, name, args in calls
        ]
        return (
            ChatMessage(role="assistant", blocks=blocks) if calls else ChatMessage("Done.", role="assistant")
        )


def returning(*results):
    """A function named "search" that gives each result in turn, and then the last again."""
    remaining = list(results)

    def search(query: str):
        """Search."""
        return remaining.pop(0) if len(remaining) > 1 else remaining[0]

    return search
