"""The cached blocks that no request is using, and which of them goes when room is needed."""

from collections import OrderedDict
from collections.abc import Callable, Iterable
from heapq import heappop, heappush
from itertools import count
from math import inf

from models.base.bounds import require_number
from models.sim.policies import CachedBlock


class ScoredBlocks:
    """Evicts the block with the lowest score.

    Each is scored once, when it falls out of use. So it makes no difference whether the engine
    evicts step by step, or all at once after many steps.
    """

    def __init__(self, keep: Callable[[CachedBlock], float]) -> None:
        self.names: dict[int, int] = {}  # each with its ticket in the heap
        self._keep, self._tickets = keep, count()
        self._heap: list[tuple[float, int, int]] = []  # may hold blocks that are back in use
        self._hits: dict[int, int] = {}

    def reuse(self, names: list[int]) -> None:
        """A new prompt has found these blocks in the cache."""
        for name in names:
            self._hits[name] = self._hits.get(name, 0) + 1

    def add(self, names: list[int], places: Iterable[int], now_s: float) -> None:
        """The blocks at some places of a text have fallen out of use."""
        for place in places:
            name = names[place]
            score = self._keep(CachedBlock(now_s, place, self._hits.get(name, 0)))
            require_number("the keep policy's score", score, -inf, inf)
            self.names[name] = ticket = next(self._tickets)
            heappush(self._heap, (score, ticket, name))

    def evict_down_to(self, blocks: int) -> None:
        """Drop blocks until no more than this many are left."""
        while len(self.names) > blocks:
            _, ticket, name = heappop(self._heap)
            if self.names.get(name) == ticket:
                del self.names[name]
                self._hits.pop(name, None)


class OldestFirst:
    """What `ScoredBlocks` does with the policy `least_recently_used`, with no need of a heap."""

    def __init__(self) -> None:
        self.names: OrderedDict[int, int] = OrderedDict()

    def reuse(self, names: list[int]) -> None:
        """Only the time of a block's last use matters here."""

    def add(self, names: list[int], places: Iterable[int], now_s: float) -> None:
        """The blocks at some places of a text have fallen out of use."""
        for place in places:
            self.names[names[place]] = 0

    def evict_down_to(self, blocks: int) -> None:
        """Drop blocks until no more than this many are left."""
        for _ in range(len(self.names) - blocks):
            self.names.popitem(last=False)
