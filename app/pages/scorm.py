from collections.abc import Mapping
from typing import Any


def scorm_pages(site: Mapping[str, Any]) -> dict[str, str]:
    return {}
