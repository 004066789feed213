from collections.abc import Mapping
from typing import Any


def notes_pages(site: Mapping[str, Any], warnings: list[str]) -> dict[str, str]:
    return {}
