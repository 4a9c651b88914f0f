"""Fair timings on a noisy machine."""

import time
from collections.abc import Callable
from statistics import median


def race(*runners: Callable[[], object], seconds: float = 3.0) -> list[float]:
    """Each runner's median time in seconds. They take turns, so that a slow spell hits all alike."""
    times: list[list[float]] = [[] for _ in runners]
    for runner in runners:
        runner()
    deadline = time.perf_counter() + seconds
    while time.perf_counter() < deadline or len(times[0]) < 5:
        for runner, own in zip(runners, times, strict=True):
            start = time.perf_counter()
            runner()
            own.append(time.perf_counter() - start)
    return list(map(median, times))


def row(work: str, peer: str, ours: Callable[[], object], theirs: Callable[[], object]) -> None:
    mine, other = race(ours, theirs)
    print(f"| {work} | {1000 * mine:.3g} | {peer} | {1000 * other:.3g} | {other / mine:.2f} |", flush=True)
