from collections.abc import Mapping
from typing import Any


def teachers_pages(site: Mapping[str, Any]) -> dict[str, str]:
    return {}
