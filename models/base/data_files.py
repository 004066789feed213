"""Reads the tables in `models/data/`."""

import json
from importlib.resources import files
from typing import Any

PARSED = ".json"  # the build sends a browser each table in this form, which is far quicker to read


def read_table(name: str) -> dict[str, Any]:
    """One of the TOML files, by its name."""
    folder = files("models") / "data"
    if (folder / f"{name}{PARSED}").is_file():
        return dict(json.loads((folder / f"{name}{PARSED}").read_bytes()))
    import tomllib

    return tomllib.loads((folder / name).read_text(encoding="utf-8"))
