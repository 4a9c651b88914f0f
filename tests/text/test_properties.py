"""What holds for any text and any options."""

import asyncio
import copy
import json
import math
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from subopt_integrations import Selector, count_tokens

from .samples import ANSWER, bag_of_words, count_words

FRAGMENTS = [
    *[
        " ",
        "\n",
        "\n\n",
        "\r\n",
        "\t",
        "\x1c",
        "\x85",
        "\u2028",
        "\u200b",
        "\ufeff",
        "\0",
        "\ud800",
        "\udfff",
    ],
    *[
        "# ",
        "- ",
        "1. ",
        "```",
        "| a | b |\n",
        "|---|---|\n",
        "===",
        "x = 1\n",
        "…",
        " … ",
        ". ",
        "? ",
        '"',
        "。",
    ],
    *[
        "ferry",
        "The ",
        "not ",
        "14",
        "Title\n",
        "熊猫",
        "паром",
        "e\u0301",
        "İ",
        "ﷺ",
        "👩‍👧",
        "[SEP]",
        ANSWER,
    ],
]
pieces = st.sampled_from(FRAGMENTS) | st.text(st.characters(), max_size=8)
texts = st.lists(pieces, max_size=10).map("".join)
limits = st.none() | st.integers(1, 4)
COUNTERS = [
    count_tokens,
    len,
    count_words,
    lambda text: 0,
    lambda text: len(text) + 7,
    lambda text: len(text) ** 2 // 40,
    lambda text: len(text) * 7 % 23,
    lambda text: 30 * text.count("…") + 1,
]


@st.composite
def calls(draw, units):
    pool = draw(st.lists(texts, max_size=5))
    repeats = st.sampled_from(pool or [""])
    pool = pool + draw(st.lists(repeats, max_size=2))
    scores = st.none() | st.floats(-1e30, 1e30)
    arguments = {
        "texts": pool,
        "query": draw(st.none() | texts | repeats | st.lists(texts, max_size=3)),
        "seen": draw(st.just([]) | st.lists(texts | repeats, max_size=2)),
        "scores": draw(st.none() | st.lists(scores, min_size=len(pool), max_size=len(pool))),
    }
    options = {
        "unit": draw(st.sampled_from(units)),
        "objective": draw(st.sampled_from(["default", "default", "facility_location"])),
        "top_n": draw(limits),
        "max_units": draw(limits),
        "max_tokens": draw(st.none() | st.integers(1, 60)),
        "token_counter": draw(st.sampled_from(COUNTERS)),
        "saturation": draw(st.none() | st.floats(0, 0.99)),
    }
    return arguments, options


def check(selector, arguments):
    before = copy.deepcopy(arguments)
    result = selector.select(**arguments)
    assert arguments == before
    again = asyncio.run(selector.aselect(**arguments))
    assert (again, again.dropped) == (result, result.dropped)
    json.dumps(result.to_dict(), allow_nan=False)
    check_limits(selector, result)
    check_spans(result, arguments["texts"])
    check_reasons(selector, result, arguments)


def check_limits(selector, result):
    assert (
        result.tokens == sum(map(selector.token_counter, result.texts)) <= (selector.max_tokens or math.inf)
    )
    assert len(result.indices) <= min(selector.top_n or math.inf, selector.max_units or math.inf)
    assert len(result.indices) == len(result.gains) == len(result.scores)
    assert list(result.scores) == sorted(result.scores, reverse=True)
    assert 0 <= result.coverage <= 1


def check_spans(result, sources):
    for index, text, spans in zip(result.indices, result.texts, result.spans, strict=True):
        edges = [edge for span in spans for edge in span]
        assert edges == sorted(set(edges))
        assert 0 <= edges[0] < edges[-1] <= len(sources[index])
        mark = r"\s*…\s*"
        stretches = mark.join(re.escape(sources[index][start:end]) for start, end in spans)
        assert re.fullmatch(f"({mark})?{stretches}({mark})?", text)
        assert text.strip()
        assert len(text) <= len(sources[index])


def check_reasons(selector, result, arguments):
    sources = arguments["texts"]
    assert sorted([*result.indices, *(item.index for item in result.dropped)]) == list(range(len(sources)))
    for item in result.dropped:
        assert (item.reason == "blank") == (not sources[item.index].strip())
        assert (item.reason == "covered") == (item.covered_by in result.indices)
        assert item.reason != "seen" or arguments["seen"]
    if not result.indices and "".join(sources).strip() and not arguments["seen"]:
        assert selector.max_tokens
        assert result.stop_reason == "max_tokens"


@given(calls(["chunk", "sentence"]), st.sampled_from(["lexical", bag_of_words]))
def test_any_call_without_token_vectors(call, embeddings):
    arguments, options = call
    check(Selector(embeddings=embeddings, **options), arguments)


@settings(max_examples=settings.default.max_examples // 2)
@given(calls(["chunk", "sentence", "token"]))
def test_any_call_on_the_local_model(call):
    arguments, options = call
    check(Selector(**options), arguments)


@given(texts, st.none() | texts, st.sampled_from(["chunk", "sentence"]))
def test_a_text_that_was_seen_never_comes_back(text, query, unit):
    assert (
        Selector(embeddings="lexical", unit=unit, saturation=None).select([text], query, seen=[text]).texts
        == ()
    )


@given(
    st.lists(texts.filter(str.strip), min_size=1, max_size=3), texts, st.sampled_from(["chunk", "sentence"])
)
def test_something_comes_back_if_a_whole_input_fits(pool, query, unit):
    selector = Selector(embeddings="lexical", unit=unit, max_tokens=min(map(len, pool)), token_counter=len)
    assert selector.select(pool, query).texts
