import time

import numpy as np

from .server import vector

TEXTS = ["red apples", "green pears", "blue whales", "black holes"]


def numbered(count):
    return [f"text {number}" for number in range(count)]


def assert_vectors(vectors, texts, **options):
    np.testing.assert_allclose(vectors, [vector(text, **options) for text in texts], atol=1e-5)


def wait_until(condition):
    deadline = time.monotonic() + 10
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.005)
