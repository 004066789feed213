from pathlib import Path


def add_offline(draft: Path, build: str) -> None:
    """The last step of a build: `draft` holds every other file of the site."""
