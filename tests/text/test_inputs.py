import pickle

import numpy as np
import pytest

from subopt_integrations import Selector, select

from .samples import ANSWER, NOISE, POOL, QUERY, Recorder, bag_of_words, reasons


@pytest.mark.parametrize(
    "options",
    [
        {"unit": "word"},
        {"objective": "mmr"},
        {"top_n": 0},
        {"max_units": 2.5},
        {"max_tokens": -1},
        {"saturation": 1},
        {"use_scores": "yes"},
        {"token_counter": 4},
        {"scorer": "reranker"},
        {"embeddings": "all-MiniLM-L6-v2"},
        {"embeddings": 4},
        {"max_token": 4},
    ],
    ids=str,
)
def test_a_bad_option_is_named_at_construction(options):
    with pytest.raises((ValueError, TypeError), match=next(iter(options))):
        Selector(**options)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"texts": "one text"}, r"pass \[text\]"),
        ({"texts": ["a", None]}, r"texts\[1\].*NoneType"),
        ({"texts": {"id": "text"}}, "texts.*dict"),
        ({"query": 7}, "query.*int"),
        ({"seen": [b"bytes"]}, r"seen\[0\].*bytes"),
        ({"titles": ["a", "b"]}, "titles.*expected 1, got 2"),
        ({"vectors": [[np.nan]]}, r"vectors\[0\].*NaN"),
    ],
    ids=str,
)
def test_a_bad_argument_is_named(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        Selector(embeddings="lexical").select(**{"texts": ["a"], **arguments})


@pytest.mark.parametrize(
    ("texts", "query"),
    [
        (["a"] * 2_000_000, "a"),
        (["a" * 1_000_000] * 200, "a"),
        (["a"], ["a"] * 20_000),
        (["a"], "a" * 2_000_000),
    ],
    ids=["texts", "characters", "queries", "query length"],
)
def test_input_past_the_limits_is_refused_before_any_embedding(texts, query):
    model = Recorder()
    with pytest.raises(ValueError, match="over the limit"):
        select(texts, query, embeddings=model)
    assert model.texts == []


@pytest.mark.parametrize("texts", [[], ["", " \n"]])
def test_nothing_to_choose_from_calls_no_model(texts):
    model = Recorder()
    result = select(texts, QUERY, embeddings=model, seen=[ANSWER])
    assert (result.indices, model.texts) == ((), [])
    assert reasons(result) == dict.fromkeys(range(len(texts)), "blank")


def test_indices_count_blank_inputs(choose, unit):
    assert choose(["", NOISE[0], "\n", ANSWER], QUERY, unit=unit).indices == (3,)


@pytest.mark.parametrize("container", [tuple, iter, np.array])
def test_any_iterable_of_strings_serves(container):
    selector = Selector(embeddings=bag_of_words)
    result = selector.select(container(POOL), container([QUERY]), seen=container(NOISE[:1]))
    assert result == selector.select(POOL, QUERY, seen=NOISE[0])


def test_a_selection_pickles_though_its_model_does_not():
    result = select(POOL, QUERY, embeddings=lambda texts: bag_of_words(texts), unit="sentence")
    copied = pickle.loads(pickle.dumps(result))
    assert (copied, copied.dropped) == (result, result.dropped)


@pytest.mark.parametrize("token", ["<|endoftext|>", "[SEP] [CLS] [PAD]", "</s>", "\0", "\ud800"], ids=ascii)
def test_special_tokens_are_plain_text(choose, unit, token):
    answer = ANSWER.replace("costs", f"{token} costs")
    assert answer in choose([token, *NOISE, answer], f"{QUERY} {token}", unit=unit, max_tokens=50).texts


def test_a_thousand_identical_chunks_give_one(choose, unit):
    result = choose([ANSWER] * 1000, QUERY, unit=unit, saturation=None)
    assert result.indices == (0,)
    assert {(item.reason, item.covered_by) for item in result.dropped} == {("covered", 0)}


@pytest.mark.parametrize("embeddings", ["lexical", bag_of_words])
def test_a_megabyte_with_no_spaces_or_punctuation_is_cut_to_the_budget(embeddings, unit):
    source = np.random.default_rng(0).integers(97, 123, 1_000_000, np.uint8).tobytes().decode()
    result = select([source], QUERY, embeddings=embeddings, unit=unit, max_tokens=100)
    assert 0 < result.tokens <= 100
    assert all(source[start:end] in result.texts[0] for start, end in result.spans[0])
