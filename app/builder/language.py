from collections.abc import Callable


def read_language(given: str, warn: Callable[[str], None]) -> dict[str, bytes]:
    """The files of a translation, by their path under the browser's /site/locale."""
    return {}
