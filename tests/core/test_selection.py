import copy
import dataclasses
import json
import pickle

import numpy as np
import pytest

from subopt_integrations import Dropped, Selection, select_vectors

from .pools import topical


@pytest.fixture
def selection():
    return select_vectors(*topical(0, 3, 5))


def test_it_is_frozen(selection):
    with pytest.raises(dataclasses.FrozenInstanceError):
        selection.indices = ()
    assert hash(selection) == hash(select_vectors(*topical(0, 3, 5)))


@pytest.mark.parametrize("clone", [lambda value: pickle.loads(pickle.dumps(value)), copy.deepcopy])
def test_it_survives_copying_with_its_reasons(selection, clone):
    copied = clone(selection)
    assert copied == selection
    assert copied.dropped == selection.dropped != ()


def test_it_holds_built_in_types(selection):
    assert {type(index) for index in selection.indices} == {int}
    assert {type(value) for value in (*selection.gains, *selection.scores, selection.coverage)} == {float}
    assert len(json.loads(json.dumps(selection.to_dict()))["dropped"]) == 5


@pytest.mark.parametrize("empty", [[], np.zeros((0, 3))])
def test_empty_in_empty_out(empty):
    assert select_vectors(empty, [1, 0, 0]) == Selection()


def test_each_dropped_item_has_its_reason():
    (a, b, c, noise), query = topical(0, 3, 1)
    result = select_vectors([a, b, a, noise, c], query, costs=[1, 1, 1, 1, 9], budget=5, seen=[b])
    assert result.indices == (0,)
    assert result.dropped == (
        Dropped(1, "seen"),
        Dropped(2, "covered", covered_by=0),
        Dropped(3, "irrelevant"),
        Dropped(4, "did_not_fit"),
    )


def test_inputs_are_unchanged_and_changing_them_later_leaves_the_reasons_alone():
    vectors, query = topical(0, 3, 5)
    vectors = (2 * vectors).astype(np.float32)
    before = vectors.copy()
    result = select_vectors(vectors, query)
    np.testing.assert_array_equal(vectors, before)
    vectors[:] = 1
    assert result.dropped == select_vectors(before, query).dropped
