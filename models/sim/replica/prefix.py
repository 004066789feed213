"""Prefix caching: prompts that start alike share whole blocks, which outlive their requests."""

from bisect import bisect_left
from collections.abc import Callable

from models.sim.policies import CachedBlock, least_recently_used
from models.sim.replica.blocks import Blocks
from models.sim.replica.eviction import OldestFirst, ScoredBlocks
from models.sim.replica.job import Job
from models.sim.settings import Engine, Limits


class SharedBlocks(Blocks):
    """A full block is named after all the text up to its end, so one changed token ends a match."""

    def __init__(
        self,
        engine: Engine,
        limits: Limits,
        keep: Callable[[CachedBlock], float] = least_recently_used,
    ) -> None:
        super().__init__(engine, limits)
        self._sliding_parts = 0  # a block that others may reuse keeps every layer
        self._names_per_text = limits.max_context
        self._texts: dict[tuple[int, int, str | int], int] = {}
        # A request holds only its last block, and each block in use holds the one before it.
        # So a long start that others are using costs no work to join or to leave.
        self._holders: dict[int, int] = {}
        self._spare = OldestFirst() if keep is least_recently_used else ScoredBlocks(keep)
        self._unused = self._spare.names

    def allocate(self, job: Job, most_new_tokens: int) -> bool:
        """Reuse the longest cached start of the prompt, and take room for the rest."""
        if not job.names:
            job.names = self._name_blocks(job)
        self._evict(self.free())
        # The last token is always computed: the reply's first token comes from it.
        most = (job.prompt - 1) // self.block_tokens
        hits = in_use = self._first_idle(job.names, 0, most)
        while hits < most and job.names[hits] in self._unused:
            hits += 1
        pages, cached_tokens = self.pages(job.prompt), hits * self.block_tokens
        too_long = job.prompt - cached_tokens > most_new_tokens
        if too_long or pages - in_use * self.parts > self.free():
            return False
        self.used += pages
        self._spare.reuse(job.names[:hits])
        job.computed, job.published = cached_tokens, 0
        self._publish(job, cached_tokens)
        return True

    def fill(self, job: Job, tokens: int) -> None:
        """Offer a prompt's blocks to others as soon as they are scheduled."""
        self._evict(self.free())
        self._publish(job, tokens)

    def cached_tokens(self, job: Job, grown: int) -> int:
        """What `allocate` would reuse. It names nothing, since the request may go elsewhere."""
        self._evict(self.total - self.used - self._growth(grown))
        text = start = hits = 0
        for key, tokens in job.request.segments:
            if (end := min(start + tokens, job.prompt - 1)) > start:
                if not (text := self._texts.get((text, start, key), 0)):
                    break
                first = text * self._names_per_text
                for name in range(first + hits, first + end // self.block_tokens):
                    if name not in self._holders and name not in self._unused:
                        return hits * self.block_tokens
                    hits += 1
            start = end
        return hits * self.block_tokens

    def release(self, job: Job, now_s: float) -> None:
        """Keep the blocks until their room is needed. The end of a text goes before its start."""
        self._evict(self.total - self.used)
        self._publish(job, job.computed)
        holders, names, kept = self._holders, job.names, job.published
        while kept and holders[names[kept - 1]] == 1:
            kept -= 1
            del holders[names[kept]]
        if kept:
            holders[names[kept - 1]] -= 1
        self.used += kept * self.parts  # these stay in use
        self._spare.add(names, range(job.published - 1, kept - 1, -1), now_s)
        job.names = []
        super().release(job, now_s)

    def _publish(self, job: Job, tokens: int) -> None:
        had, blocks = job.published, tokens // self.block_tokens
        if blocks == had:
            return
        holders, unused, names = self._holders, self._unused, job.names
        idle = self._first_idle(names, had, blocks) if names[had] in holders else had
        if idle > had:
            self.used -= (idle - had) * self.parts  # one copy serves both
            holders[names[idle - 1]] += 1
            if had:
                holders[names[had - 1]] -= 1
        for name in names[idle:blocks]:
            holders[name] = 1
            if name in unused:
                del unused[name]
        job.published = blocks

    def _first_idle(self, names: list[int], start: int, end: int) -> int:
        """The first place from `start` whose block is not in use. No later one can be."""
        holders = self._holders
        return bisect_left(names, True, start, end, key=lambda name: name not in holders)

    def _evict(self, free_pages: int) -> None:
        self._spare.evict_down_to(free_pages // self.parts)

    def _name_blocks(self, job: Job) -> list[int]:
        """Number each text so far, as a chain of hashes would, and each block that ends in it."""
        names: list[int] = []
        text = start = 0
        segments: list[tuple[str | int, int]] = [*job.request.segments, (job.id, job.final)]
        for key, tokens in segments:
            end = min(start + tokens, job.final)
            if end > start:
                text = self._texts.setdefault((text, start, key), len(self._texts) + 1)
                first = text * self._names_per_text
                names += range(first + len(names), first + end // self.block_tokens)
            start = end
        return names
