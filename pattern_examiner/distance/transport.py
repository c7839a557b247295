"""Optimal transport between bags of a few words, compiled with Numba.

A general solver spends far longer setting up such a problem than solving it. Compiling takes a few
seconds, once per process. It is not cached on disk, because Numba's cache is a pickle.
"""

import math
from typing import TypeAlias

import numpy as np
from numba import njit
from numpy.typing import NDArray

Integers: TypeAlias = NDArray[np.int32]
Reals: TypeAlias = NDArray[np.float64]


@njit(nogil=True)
def moving_costs(
    vectors: NDArray[np.float32], bags_a: Integers, bags_b: Integers, partners: Integers
) -> Reals:
    """The least cost of turning each of `bags_a` into each of its `partners`, which are rows of `bags_b`.

    A bag is a row of indices into `vectors`, padded with -1, and shares a weight of 1 evenly among them.
    Shapes: (v, d), (n, longest), (m, longest), (n, p) -> (n, p). With an empty bag the cost is infinite.
    """
    longest = max(bags_a.shape[1], bags_b.shape[1])
    result = np.empty(partners.shape)
    costs, flow = np.empty((longest, longest)), np.empty((longest, longest), np.int32)
    reals, integers = np.empty((4, longest)), np.empty((5, longest), np.int32)
    own = np.empty(longest, np.int32)
    # Words recur from partner to partner, so each one's distances to the current bag are kept.
    known, known_for = np.empty((len(vectors), longest)), np.zeros(len(vectors), np.int32)
    for a in range(len(bags_a)):
        sinks = 0
        for word in bags_a[a]:
            if word >= 0:
                own[sinks] = word
                sinks += 1
        for place in range(partners.shape[1]):
            sources = 0
            for position in range(bags_b.shape[1]):
                word = bags_b[partners[a, place], position]
                if word < 0:
                    continue
                if known_for[word] != a + 1:
                    known_for[word] = a + 1
                    for sink in range(sinks):
                        known[word, sink] = _straight_line(vectors, word, own[sink])
                for sink in range(sinks):
                    costs[sources, sink] = known[word, sink]
                sources += 1
            empty = sources == 0 or sinks == 0
            result[a, place] = np.inf if empty else _least_cost(costs, sources, sinks, flow, reals, integers)
    return result


@njit(fastmath=True)  # lets the sum use vector instructions
def _straight_line(vectors: NDArray[np.float32], a: int, b: int) -> float:
    total = np.float32(0)
    for axis in range(vectors.shape[1]):
        step = vectors[a, axis] - vectors[b, axis]
        total += step * step
    return math.sqrt(total)


@njit(nogil=True)
def _least_cost(
    costs: Reals, sources: int, sinks: int, flow: Integers, reals: Reals, integers: Integers
) -> float:
    """The transportation problem with even weights, by successive shortest paths.

    Each source holds `sinks` units and each sink takes `sources` units, so flows are whole numbers and the
    answer is exact. Prices keep every reduced cost non-negative, which lets Dijkstra's search find each path.
    With as many sources as sinks, this is the Hungarian method. The last three arrays are working space.
    """
    source_price, sink_price, to_source, to_sink = reals[0], reals[1], reals[2], reals[3]
    room, settled, reached, from_source, from_sink = (
        integers[0],
        integers[1],
        integers[2],
        integers[3],
        integers[4],
    )
    for sink in range(sinks):
        room[sink], sink_price[sink] = sources, 0
    for start in range(sources):
        left, source_price[start] = sinks, 0
        for sink in range(sinks):
            flow[start, sink] = 0
        while left:
            # Find the cheapest path to a sink with room. A full sink leads on to the sources that fill it.
            for source in range(start):
                reached[source] = 0
            reached[start], to_source[start] = 1, 0
            for sink in range(sinks):
                to_sink[sink] = costs[start, sink] - source_price[start] - sink_price[sink]
                settled[sink], from_source[sink] = 0, start
            while True:
                end, length = 0, np.inf
                for sink in range(sinks):
                    if not settled[sink] and to_sink[sink] < length:
                        end, length = sink, to_sink[sink]
                if room[end]:
                    break
                settled[end] = 1
                for source in range(start):
                    if flow[source, end] and not reached[source]:
                        reached[source], to_source[source], from_sink[source] = 1, length, end
                        for sink in range(sinks):
                            detour = length + costs[source, sink] - source_price[source] - sink_price[sink]
                            if not settled[sink] and detour < to_sink[sink]:
                                to_sink[sink], from_source[sink] = detour, source

            for source in range(start + 1):
                if reached[source]:
                    source_price[source] += length - to_source[source]
            for sink in range(sinks):
                if settled[sink]:
                    sink_price[sink] -= length - to_sink[sink]

            # Send as much along the path as its narrowest step allows.
            amount, source = min(left, room[end]), from_source[end]
            while source != start:
                amount = min(amount, flow[source, from_sink[source]])
                source = from_source[from_sink[source]]
            left -= amount
            room[end] -= amount
            source = from_source[end]
            flow[source, end] += amount
            while source != start:
                sink = from_sink[source]
                flow[source, sink] -= amount
                source = from_source[sink]
                flow[source, sink] += amount

    total = 0.0
    for source in range(sources):
        for sink in range(sinks):
            total += flow[source, sink] * costs[source, sink]
    return total / (sources * sinks)
