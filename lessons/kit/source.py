"""A citation. It stands alone, so that the labs can have it without a lesson's libraries."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Source:
    """Something that a lesson or a lab cites, and what it is cited for."""

    title: str
    by: str
    url: str
    note: str
