"""A measured figure beside its target."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Figure:
    """`limit` is the most that `value` should be, or the least if it is a `floor`."""

    name: str
    value: float
    unit: str
    limit: float | None = None
    detail: str = ""
    floor: bool = False

    @classmethod
    def worst(
        cls,
        name: str,
        values: Mapping[str, float],
        unit: str,
        limit: float | None,
        floor: bool = False,
    ) -> Self:
        """The worst of several, with them all in the detail, worst first."""
        ranked = sorted(values.items(), key=lambda item: item[1], reverse=not floor)
        detail = ", ".join(f"{label} {value:.3g}" for label, value in ranked)
        return cls(f"{name}, worst", ranked[0][1], unit, limit, detail, floor)

    @property
    def missed(self) -> bool:
        """Whether it has a target, and is on the wrong side of it."""
        if self.limit is None:
            return False
        return self.value < self.limit if self.floor else self.value > self.limit

    def __str__(self) -> str:
        target = f"{'at least' if self.floor else 'at most'} {self.limit}"
        verdict = "" if self.limit is None else f" ({target}: {'MISSED' if self.missed else 'met'})"
        return f"{self.name}: {self.value:.3g} {self.unit}{verdict}\n    {self.detail}".rstrip()
