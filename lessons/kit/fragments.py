"""Pieces of HTML that most redraws leave as they were, such as a control that did not move."""

from collections.abc import Callable, Hashable

_MOST_KEPT = 200
_kept: dict[Hashable, tuple[tuple[object, ...], str]] = {}


def kept(place: Hashable, *shown: object, caller: Callable[[], str]) -> str:
    """The body of a `{% call %}`, filled in again only if `shown` differs from the last time here.

    `shown` must hold all that the body reads, and the body must add no chart.
    """
    last = _kept.get(place)
    if last is None or last[0] != shown:
        if len(_kept) >= _MOST_KEPT:
            _kept.clear()
        last = _kept[place] = shown, caller()
    return last[1]
