import pytest

from .corpus import BATTERY, BONDS, BROAD, CAMERA, CHARGING, FACTS, QUERY, RANGE, SOUP, TEXTS

OTHER = "How far does the radio link reach?"


@pytest.mark.parametrize(
    "queries", [[OTHER, QUERY, " "], lambda query: iter([OTHER])], ids=["list", "function"]
)
def test_each_query_goes_to_each_retriever_and_is_served(fw, queries):
    asked = []

    def source(name):
        def search(query):
            asked.append((name, query))
            return [fw.item(text) for text in (SOUP, BATTERY if query == QUERY else RANGE, BONDS)]

        return search

    kept = fw.retrieve(fw.fan_out(source("a"), source("b"), queries=queries, top_n=2), QUERY)
    assert sorted(asked) == sorted((name, query) for name in "ab" for query in (QUERY, OTHER))
    assert sorted(fw.texts(kept)) == sorted([BATTERY, RANGE])


def test_an_async_function_gives_queries_only_to_async_calls(fw):
    async def more(query):
        return [OTHER]

    retriever = fw.fan_out(lambda query: fw.items(TEXTS), queries=more)
    if fw.asynchronous:
        assert {BATTERY, RANGE} <= set(fw.texts(fw.retrieve(retriever, QUERY)))
    else:
        with pytest.raises(TypeError, match="async"):
            fw.retrieve(retriever, QUERY)


def test_scores_from_several_lists_count_only_by_rank(fw):
    def run(scale):
        first = [fw.item(BATTERY, score=0.9), fw.item(CHARGING, score=0.8)]
        second = [
            fw.item(CAMERA, score=3 * scale),
            fw.item(RANGE, score=2 * scale),
            fw.item(BATTERY, score=scale),
        ]
        return fw.retrieve(
            fw.fan_out(lambda _: first, lambda _: second, use_scores=True, saturation=None), BROAD
        )

    assert run(1000) == run(0.001)
    scores = {fw.text(item): item.metadata["subopt_upstream_score"] for item in run(1)}
    assert scores[BATTERY] == scores[CAMERA] > scores[CHARGING] == scores[RANGE]


def test_one_list_keeps_its_scores(fw):
    [kept] = fw.retrieve(fw.fan_out(lambda _: fw.items([BATTERY], [7.5])), QUERY)
    assert kept.metadata["subopt_upstream_score"] == 7.5


def test_no_hits_give_no_results(fw):
    assert fw.retrieve(fw.fan_out(lambda _: [], lambda _: []), QUERY) == []


def test_a_failed_search_fails_the_call(fw):
    def broken(query):
        raise ConnectionError("the store is down")

    with pytest.raises(ConnectionError):
        fw.retrieve(fw.fan_out(lambda _: fw.items(FACTS), broken), QUERY)


def test_bad_arguments_are_named(either):
    source = either.source(list)
    for arguments, message in [
        ({}, "either retriever or retrievers"),
        ({"retriever": source, "retrievers": [source]}, "either retriever or retrievers"),
        ({"retrievers": []}, "one or more"),
        ({"retriever": "index"}, "str"),
        ({"retriever": source, "queries": "one"}, "queries must be a list"),
        ({"retriever": source, "queries": [1]}, "one is int"),
    ]:
        with pytest.raises(ValueError, match=message):
            either.retriever(**arguments)
    with pytest.raises(ValueError, match="list of strings, got str"):
        either.retrieve(either.fan_out(list, queries=str.upper), QUERY)
