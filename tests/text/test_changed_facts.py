"""A near-duplicate that changes a fact is not covered by its twin."""

import pytest

from .samples import LANGUAGES, NOISE

BEFORE = "The harbour office stands beside the old lighthouse. Staff there answer questions from visitors. "
AFTER = " Bicycles travel on the lower deck. Hot drinks are sold on board. Dogs must stay on a lead."

# A query, a sentence with a slot, and the two things that fill it.
TWINS = {
    "number": ("How much is the ferry?", "The ferry to Skarra costs {} euros for an adult.", "14", "19"),
    "spelt number": (
        "How many ferries run?",
        "The company runs {} ferries on the northern route.",
        "one",
        "two",
    ),
    "date": (
        "When does the ferry resume?",
        "The ferry service resumes on 3 {} after repairs.",
        "March",
        "April",
    ),
    "name": (
        "Who is the captain?",
        "The captain of the ferry is {} from the mainland.",
        "Ida Moen",
        "Per Dahl",
    ),
    "opening name": ("Who is the captain?", "{} is the captain of the island ferry.", "Moen", "Dahl"),
    "letter": ("Where does the ferry leave?", "The island ferry leaves from pier {} at noon.", "A", "B"),
    "negation": ("Does the ferry take cars?", "The island ferry does {}take cars and vans.", "", "not "),
    "moved negation": (
        "What may board?",
        "Cars may {} board the ferry.",
        "not board but vans may",
        "board but vans may not",
    ),
    "direction": ("Where does it sail?", "The ferry sails {} Skarra.", "from Oslo to", "to Oslo from"),
    "swapped names": ("Who won?", "{} in the final.", "Ida Moen beat Per Dahl", "Per Dahl beat Ida Moen"),
    "short number": ("What is the fare?", "Fare: {}", "14", "19"),
    "short negation": ("Are pets allowed?", "Pets {}allowed.", "", "not "),
    "Chinese number": ("渡轮票价是多少？", "前往海岛的渡轮成人票价是{}元。", "四十", "六十"),
    "Chinese date": ("渡轮什么时候恢复？", "渡轮将于2031年{}月恢复运营。", "3", "4"),
    "Chinese name": ("渡轮的船长是谁？", "这艘渡轮的船长是来自青岛的{}。", "王海", "李明"),
    "Chinese negation": ("渡轮可以带宠物吗？", "乘客{}可以带宠物登上渡轮。", "", "不"),
}


@pytest.fixture(params=TWINS)
def twins(request):
    query, template, *facts = TWINS[request.param]
    return query, [template.format(fact) for fact in facts]


def others(query):
    return NOISE if query.isascii() else LANGUAGES["Chinese"][1]


def holds(selection, sentence):
    return any(sentence in text for text in selection.texts)


def test_the_stop_keeps_both(choose, unit, twins):
    query, pair = twins
    for saturation in ({}, {"saturation": 0.7}):
        assert {0, 1} <= set(choose(pair + others(query), query, unit=unit, **saturation).indices)


def test_a_changed_fact_is_new_beside_what_was_seen(choose, unit, twins):
    query, pair = twins
    assert pair[1] in choose(pair + others(query), query, unit=unit, seen=pair[:1]).texts


@pytest.mark.parametrize("kind", ["number", "date", "name", "negation", "Chinese number", "Chinese name"])
def test_one_changed_fact_in_a_long_chunk_is_kept(choose, unit, kind):
    query, template, *facts = TWINS[kind]
    before, after = (
        (BEFORE, AFTER)
        if query.isascii()
        else ("码头就在老灯塔旁边。候船室里有热水。", "自行车停在下层。船上出售饮料。")
    )
    pair = [template.format(fact) for fact in facts]
    texts = [before + sentence + after for sentence in pair] + others(query)
    result = choose(texts, query, unit=unit, saturation=0.5)
    assert holds(result, pair[0]) == holds(result, pair[1])
    assert holds(choose(texts, query, unit=unit, seen=texts[:1]), pair[1])


@pytest.mark.parametrize("kind", ["number", "negation", "Chinese number"])
def test_with_no_query_the_stop_keeps_both_or_neither(choose, unit, kind):
    query, template, *facts = TWINS[kind]
    result = choose([template.format(fact) for fact in facts] + others(query), unit=unit)
    assert (0 in result.indices) == (1 in result.indices)


def test_irrelevant_twins_are_both_dropped(choose, unit):
    query, template, *facts = TWINS["number"]
    loaves = [f"Bake the loaf for {minutes} minutes in a hot oven." for minutes in (35, 50)]
    assert choose([*loaves, template.format(facts[0]), *NOISE], query, unit=unit).indices == (2,)


def test_a_limit_may_part_twins_and_does_not_call_one_covered(choose):
    query, template, *facts = TWINS["number"]
    result = choose([template.format(fact) for fact in facts], query, top_n=1)
    assert result.stop_reason == "top_n"
    assert [item.reason for item in result.dropped] == ["did_not_fit"]


def test_of_many_twins_the_one_asked_for_comes_first(choose, unit):
    rows = [f"Order {7100 + n} was shipped from the central warehouse by road." for n in range(60)]
    assert choose(rows, "How was order 7133 shipped?", unit=unit, top_n=1).indices == (33,)
